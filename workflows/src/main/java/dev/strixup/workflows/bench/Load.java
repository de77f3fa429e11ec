package dev.strixup.workflows.bench;

/**
 * What one point of a benchmark asks of the server.
 *
 * @param depth tokens of context that precede the prompt
 */
public record Load(int promptTokens, int outputTokens, int depth, int concurrency) {
  /** The name of the prompt test, in the notation that users compare, such as pp512. */
  public String promptTest() {
    return "pp" + promptTokens + circumstances();
  }

  public String outputTest() {
    return "tg" + outputTokens + circumstances();
  }

  public String summary() {
    return "pp" + promptTokens + ", " + outputTest();
  }

  private String circumstances() {
    return (depth == 0 ? "" : " @ d" + depth) + together(concurrency);
  }

  static String together(int concurrency) {
    return concurrency == 1 ? "" : " (c" + concurrency + ")";
  }
}
