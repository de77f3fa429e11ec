package dev.strixup.cli.view;

import dev.strixup.runtime.bench.Delta;
import dev.strixup.workflows.bench.Spread;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;

/** How measured figures are written. */
final class Figures {
  private Figures() {}

  static String rate(double tokensPerSecond) {
    return number(tokensPerSecond, 1);
  }

  static String seconds(double seconds) {
    return number(seconds, seconds < 10 ? 2 : 1);
  }

  /** Formats a value with about three digits, for a label. */
  static String brief(double value) {
    return value < 100 ? seconds(value) : number(value, 0);
  }

  static String spread(Spread spread, int decimals) {
    return number(spread.mean(), decimals) + " ± " + number(spread.deviation(), decimals);
  }

  static String share(OptionalDouble share) {
    return share.isPresent() ? number(100 * share.getAsDouble(), 0) + "%" : "";
  }

  static String change(Optional<Delta> change) {
    return change
        .map(
            delta ->
                String.format(Locale.ROOT, "%+.1f%%", delta.percent())
                    + (delta.withinNoise() ? " (noise)" : ""))
        .orElse("");
  }

  /** Returns the JSON fields that describe the change in a figure. */
  static Map<String, Object> json(String figure, Delta delta) {
    return new TreeMap<>(
        Map.of(
            figure + "ChangePercent", rounded(delta.percent(), 2),
            figure + "WithinNoise", delta.withinNoise()));
  }

  static double rounded(double value, int decimals) {
    double scale = Math.pow(10, decimals);
    return Math.round(value * scale) / scale;
  }

  static String number(double value, int decimals) {
    return String.format(Locale.ROOT, "%." + decimals + "f", value);
  }
}
