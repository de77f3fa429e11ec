package dev.strixup.runtime.settings;

import dev.strixup.runtime.BadInput;

/** Something wrong at a line of a cluster file. */
public final class Mistake extends RuntimeException {
  private final int line;
  private final String suggestion;

  public Mistake(int line, String problem, String suggestion) {
    super(problem);
    this.line = line;
    this.suggestion = suggestion;
  }

  public int line() {
    return line;
  }

  public String suggestion() {
    return suggestion;
  }

  public BadInput in(Object file) {
    return new BadInput(file + ":" + Math.max(1, line) + ": " + getMessage(), suggestion);
  }

  /** Formats a user's text for a message: quoted, shortened and on one line. */
  public static String quote(String text) {
    String line = text.replace("\n", "\\n").replaceAll("\\p{Cntrl}", "?");
    return '"' + (line.length() > 60 ? line.substring(0, 57) + "..." : line) + '"';
  }
}
