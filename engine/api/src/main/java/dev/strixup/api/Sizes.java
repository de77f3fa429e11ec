package dev.strixup.api;

import java.util.List;
import java.util.Locale;

/** The one format for a number of bytes, in the engine's output and in the modules' messages. */
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB");

  private Sizes() {}

  /** Such as 2.5 MiB, 138 MiB or 109.6 GiB. Memory is compared in GiB, so those keep a decimal. */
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
