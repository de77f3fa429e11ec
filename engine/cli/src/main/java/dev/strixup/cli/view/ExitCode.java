package dev.strixup.cli.view;

/** The non-zero exit codes. */
public final class ExitCode {
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;
  public static final int PARKED = 3;

  private ExitCode() {}
}
