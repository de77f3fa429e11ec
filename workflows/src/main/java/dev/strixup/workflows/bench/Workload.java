package dev.strixup.workflows.bench;

/**
 * What a benchmark of chat turns asks of the server.
 *
 * @param promptTokens about how long each prompt is
 * @param outputTokens the limit of each answer, which may end sooner
 * @param concurrency how many prompts of one kind run side by side
 * @param set the number of the prompts. The same number always gives the same prompts
 */
public record Workload(int promptTokens, int outputTokens, int concurrency, int set) {
  public Workload withSet(int number) {
    return new Workload(promptTokens, outputTokens, concurrency, number);
  }

  /** How long a turn of exactly this size takes at these rates. */
  public double seconds(double promptTokensPerSecond, double tokensPerSecond) {
    return promptTokens / promptTokensPerSecond + outputTokens / tokensPerSecond;
  }

  public String summary() {
    return "chat " + promptTokens + "+" + outputTokens + Load.together(concurrency);
  }
}
