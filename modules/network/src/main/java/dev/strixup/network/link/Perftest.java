package dev.strixup.network.link;

import java.util.List;
import java.util.Optional;

/** Reads perftest's result tables. Its JSON is not valid before release 24.01. */
final class Perftest {
  /** What perftest calls MB/sec is MiB/sec too. */
  private static final double GIGABITS_PER_MIB = (1 << 20) * 8 / 1e9;

  private Perftest() {}

  static Optional<Double> gigabits(String output) {
    double unit = output.contains("average[Gb/sec]") ? 1 : GIGABITS_PER_MIB;
    return cell(output, "BW average", 3).map(average -> average * unit);
  }

  /**
   * The bandwidth of a run of fixed duration, computed from its message count if perftest could not
   * calibrate its clock.
   */
  static Optional<Double> gigabits(String output, int seconds) {
    return gigabits(output)
        .filter(average -> average > 0)
        .or(
            () ->
                cell(output, "BW average", 0)
                    .flatMap(
                        bytes ->
                            cell(output, "BW average", 1)
                                .map(count -> bytes * count * 8 / seconds / 1e9)));
  }

  /** On a busy processor perftest fails to calibrate its clock, prints zeros, and exits with 0. */
  static boolean lostItsClock(String errors) {
    return errors.contains("Correlation coefficient");
  }

  static Optional<Double> typicalMicros(String output) {
    return cell(output, "t_typical[usec]", 4);
  }

  /** Warnings about the CPU's frequency may appear between the heading and its row. */
  private static Optional<Double> cell(String output, String heading, int column) {
    return output
        .lines()
        .dropWhile(line -> !line.contains(heading))
        .map(line -> List.of(line.strip().split("\\s+")))
        .filter(cells -> cells.size() > column)
        .filter(cells -> cells.subList(0, column + 1).stream().allMatch(Perftest::isNumber))
        .findFirst()
        .map(cells -> Double.parseDouble(cells.get(column)));
  }

  private static boolean isNumber(String cell) {
    return cell.matches("\\d{1,15}(\\.\\d{1,15})?");
  }
}
