package dev.strixup.workflows.bench;

/**
 * What a benchmark of chat turns asks of the server.
 *
 * @param promptTokens about how long each prompt is
 * @param outputTokens the maximum length of each answer, which may end sooner
 * @param concurrency how many prompts of one kind run concurrently
 * @param set identifies the set of prompts. The same number always gives the same prompts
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
