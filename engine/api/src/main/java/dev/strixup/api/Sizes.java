package dev.strixup.api;

import java.util.List;
import java.util.Locale;

/** Formats numbers of bytes, so that the engine's output and the modules' messages match. */
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

  private Sizes() {}

  /**
   * Formats a size, such as 2.5 MiB, 138 MiB or 109.6 GiB. Memory is compared in GiB, so GiB values
   * always keep one decimal place.
   */
  public static String inWords(long bytes) {
    int unit = 0;
    double number = (double) bytes;
    while (number >= 1024 && unit < UNITS.size() - 1) {
      number /= 1024;
      unit++;
    }
    boolean decimal = unit == UNITS.size() - 1 || (unit > 0 && number < 10);
    return String.format(Locale.ROOT, decimal ? "%.1f %s" : "%.0f %s", number, UNITS.get(unit));
  }
}
