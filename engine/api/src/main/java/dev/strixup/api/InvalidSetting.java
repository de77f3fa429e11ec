package dev.strixup.api;

/** A value that a settings record refuses. The engine adds the file and the line. */
public final class InvalidSetting extends RuntimeException {
  private final String key;
  private final String suggestion;

  /**
   * Refuses a value.
   *
   * @param key the key within the record, as typed, such as {@code min-gigabits}
   */
  public InvalidSetting(String key, String problem, String suggestion) {
    super(problem);
    this.key = key;
    this.suggestion = suggestion;
  }

  public String key() {
    return key;
  }

  public String suggestion() {
    return suggestion;
  }
}
