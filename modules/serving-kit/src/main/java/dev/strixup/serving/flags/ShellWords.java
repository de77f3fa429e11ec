package dev.strixup.serving.flags;

import dev.strixup.serving.SettingChecks;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Splits a pasted command line as a shell would. Nothing is expanded or run, so variables, pipes
 * and similar shell syntax are refused. Messages never quote the line, because it may contain a
 * key.
 */
final class ShellWords {
  /** YAML folds a continued line into one, and leaves the backslash between spaces. */
  private static final Pattern GAP = Pattern.compile("(?:[\\s\\h]|\\\\(?=\\s|$))*+");

  /** Matches unquoted JSON, whose inner quotes must be kept. */
  private static final Pattern BARE_JSON =
      Pattern.compile(
          "(?s)(?:"
              + Flag.OPTION
              + "=)?[{\\[]\\s*\".*?[}\\]](?=[\\s\\\\]+--?[A-Za-z]|[\\s\\\\]*$)");

  private static final Pattern PIECE =
      Pattern.compile(
          "(?s)'([^']*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\\\([^\\r\\n])|([^\\s\\h'\"\\\\]++)");

  private static final Pattern COMMENT = Pattern.compile("#.*");
  private static final Pattern OPERATOR =
      Pattern.compile("[^\\s'\"\\\\]*[&;](?=\\s|$)|[|<]+(?=\\s|$)|[\\d&]?>");
  private static final Pattern EXPANSION = Pattern.compile("(?<!\\\\)(\\$[\\w({]|`)");

  private final String line;
  private int at;

  private ShellWords(String line) {
    this.line = line;
  }

  static List<String> of(String line) {
    ShellWords reader = new ShellWords(line);
    List<String> words = new ArrayList<>();
    while (reader.hasWord()) {
      words.add(reader.word());
    }
    return words;
  }

  private boolean hasWord() {
    take(next(GAP));
    for (Matcher comment = next(COMMENT); comment.lookingAt(); comment = next(COMMENT)) {
      require(
          !comment.group().matches(".*[\\s#]" + Flag.OPTION + ".*"),
          "A # in the flags would turn the options after it into a comment",
          "Delete the comment, or put a value that starts with # in single quotes.");
      take(comment);
      take(next(GAP));
    }
    return at < line.length();
  }

  private String word() {
    require(
        !next(OPERATOR).lookingAt(),
        "The flags contain a shell's pipe, redirection or separator",
        "Delete it and what follows it. `strixup logs` shows the server's output.");
    Matcher json = next(BARE_JSON);
    if (json.lookingAt()) {
      return take(json).group();
    }
    StringBuilder word = new StringBuilder();
    for (Matcher piece = next(PIECE); piece.lookingAt(); piece = next(PIECE)) {
      word.append(text(take(piece)));
    }
    require(
        at == line.length() || "'\"".indexOf(line.charAt(at)) < 0,
        "A quotation mark in the flags is not closed",
        "Close it, or write the flags as a list with one word in each item.");
    return word.toString();
  }

  private static String text(MatchResult piece) {
    if (piece.group(1) != null || piece.group(3) != null) {
      return piece.group(piece.group(1) != null ? 1 : 3);
    }
    require(
        !EXPANSION.matcher(piece.group()).find(),
        "The flags contain a shell's variable or command, which strixup does not expand",
        "Write its value instead. To pass the text as it is, put it in single quotes.");
    return piece.group(2) == null
        ? piece.group()
        : piece.group(2).replaceAll("\\\\([\"\\\\$`])", "$1");
  }

  private Matcher next(Pattern pattern) {
    return pattern.matcher(line).region(at, line.length());
  }

  private MatchResult take(Matcher matcher) {
    at = matcher.lookingAt() ? matcher.end() : at;
    return matcher;
  }

  private static void require(boolean holds, String problem, String suggestion) {
    SettingChecks.require(holds, "flags", problem, suggestion);
  }
}
