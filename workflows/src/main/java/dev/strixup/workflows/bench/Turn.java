package dev.strixup.workflows.bench;

import java.util.OptionalDouble;

/**
 * What was measured for one kind of prompt. The rates are per request.
 *
 * @param seconds {@link Workload#seconds} at these rates, so the answer's length does not matter
 * @param drafted tokens that speculative decoding proposed
 * @param accepted the proposed tokens that the model accepted
 */
public record Turn(
    String kind,
    double seconds,
    double promptTokensPerSecond,
    double tokensPerSecond,
    long drafted,
    long accepted) {
  /** The share of drafted tokens that were accepted, from 0 to 1. Empty if nothing was drafted. */
  public OptionalDouble acceptance() {
    return share(accepted, drafted);
  }

  static OptionalDouble share(long accepted, long drafted) {
    return drafted == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) accepted / drafted);
  }
}
