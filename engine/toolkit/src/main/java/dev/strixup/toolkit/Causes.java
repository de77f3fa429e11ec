package dev.strixup.toolkit;

import dev.strixup.api.Problem;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the cause of a failed download or installation in its output. */
public final class Causes {
  private static final String UNKNOWN =
      "The cause is not known. Fix the error that the output shows, then try again.";

  /** Causes are listed before their consequences, so the first match wins. */
  private static final List<Rules> KNOWN =
      Rules.load(Causes.class, "causes.json").objects("causes");

  private Causes() {}

  public static String remedy(String evidence) {
    return KNOWN.stream()
        .filter(cause -> Pattern.compile("(?i)" + cause.text("pattern")).matcher(evidence).find())
        .map(cause -> cause.text("remedy"))
        .findFirst()
        .orElse(UNKNOWN);
  }

  /**
   * Creates a problem with a program's output as evidence, and the remedy that matches the output.
   */
  public static Problem problem(String problem, String output) {
    return new Problem(problem, withoutPasswords(output).strip(), remedy(output));
  }

  /**
   * Removes credentials from URLs, because programs print the URL of a proxy that they cannot use.
   */
  static String withoutPasswords(String text) {
    return text.replaceAll("(?<=://)[^/\\s:]*:[^/\\s]*@", "");
  }
}
