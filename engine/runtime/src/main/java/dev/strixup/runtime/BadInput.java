package dev.strixup.runtime;

/** Something that the user typed or supplied cannot be used. No node has been touched. */
public final class BadInput extends RuntimeException {
  private final String suggestion;

  public BadInput(String problem, String suggestion) {
    super(problem);
    this.suggestion = suggestion;
  }

  public String suggestion() {
    return suggestion;
  }
}
