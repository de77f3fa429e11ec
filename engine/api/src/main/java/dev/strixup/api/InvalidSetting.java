package dev.strixup.api;

/** Thrown when a settings record rejects a value. The engine adds the file name and the line. */
public final class InvalidSetting extends RuntimeException {
  private final String key;
  private final String suggestion;

  /**
   * Rejects a value.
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
