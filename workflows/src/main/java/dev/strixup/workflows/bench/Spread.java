package dev.strixup.workflows.bench;

import java.util.List;

/** The mean of a measurement over several runs, and its sample standard deviation. */
public record Spread(double mean, double deviation) {
  public static Spread of(List<Double> samples) {
    double mean = samples.stream().mapToDouble(each -> each).average().orElseThrow();
    double squares = samples.stream().mapToDouble(each -> Math.pow(each - mean, 2)).sum();
    return new Spread(mean, Math.sqrt(squares / Math.max(1, samples.size() - 1)));
  }
}
