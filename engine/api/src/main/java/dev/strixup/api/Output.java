package dev.strixup.api;

import java.util.List;

/** The exit code and output of a finished command. */
public record Output(int exitCode, String stdout, String stderr) {
  /** The start of the line that replaces the middle of an output that is too long. */
  public static final String CUT = "\n[strixup: too much output; cut here: ";

  private static final int LINES_SHOWN = 25;
  private static final int CHARACTERS_SHOWN = 64 << 10;
  private static final int TIMED_OUT = 124;

  public boolean ok() {
    return exitCode == 0;
  }

  /** Standard output without the white space around it. */
  public String text() {
    return stdout.strip();
  }

  /** The last lines of both streams, as evidence for a problem. */
  public String tail() {
    List<String> lines =
        (end(stdout) + "\n" + end(stderr)).lines().filter(line -> !line.isBlank()).toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size()));
  }

  private static String end(String text) {
    return text.substring(Math.max(0, text.length() - CHARACTERS_SHOWN));
  }

  Output orFail(Command command) {
    if (ok()) {
      return this;
    }
    String how =
        exitCode == TIMED_OUT
            ? " did not end within " + command.timeout().toSeconds() + " s"
            : " failed with exit code " + exitCode;
    throw new StepFailure(
        new Problem(
            command.arguments().get(0) + how,
            ("$ " + command + "\n" + tail()).strip(),
            "Fix the cause that the command's output names, then try again."));
  }
}
