package dev.strixup.runtime.trust;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * A secret so short that its text also occurs by chance. Redacting those occurrences would garble
 * the output, and let a reader work the secret out from the gaps.
 */
record ShortSecret(String value) {
  static final int LONGEST = 5;

  private static final int SHORTEST_WORD = 3;
  private static final String LETTER = "[\\p{L}\\p{N}]";

  /** The characters that join the parts of a name, an address or a path. */
  private static final String JOINT = "[._/@-]";

  private static final String LABEL =
      "(?i:bearer |-key |(?:key|token|password|passphrase|secret)['\"]? ?[=:] ?['\"\\[]*)";

  /**
   * Redacts the secret wherever it appears as a credential. Also redacts it as a separate word,
   * unless it is very short or is a word of a text that is shown anyway.
   */
  String redact(String text, Set<String> shownAnyway) {
    String secret = Pattern.quote(value);
    String safe =
        text.replaceAll("(" + LABEL + ")" + secret + "(?!" + LETTER + ")", "$1" + Secrets.BLANK)
            .replace(":" + value + "@", ":" + Secrets.BLANK + "@");
    Pattern word =
        Pattern.compile("(?<!%1$s|%1$s%2$s)%3$s(?!%2$s?%1$s)".formatted(LETTER, JOINT, secret));
    boolean ordinary =
        value.length() < SHORTEST_WORD || shownAnyway.stream().anyMatch(word.asPredicate());
    return ordinary ? safe : word.matcher(safe).replaceAll(Secrets.BLANK);
  }
}
