package dev.strixup.llama.server;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Where the weights are, according to llama.cpp's log.
 *
 * @param mebibytes the size by device name; a worker's device name contains its address
 * @param allOffloaded whether no layer is left on the head's CPU
 */
record Placement(Map<String, Double> mebibytes, boolean allOffloaded) {
  private static final Pattern BUFFER =
      Pattern.compile("(\\S+) model buffer size = +(\\d+(?:\\.\\d+)?) MiB");
  private static final Pattern ALL = Pattern.compile("offloaded (\\d+)/\\1 layers");
  private static final Pattern IN_RAM = Pattern.compile("CPU.*|AMX|.*_Host");

  static Placement of(String log) {
    Map<String, Double> mebibytes = new TreeMap<>();
    BUFFER
        .matcher(log)
        .results()
        .forEach(
            line -> mebibytes.merge(line.group(1), Double.valueOf(line.group(2)), Double::sum));
    return new Placement(mebibytes, ALL.matcher(log).find());
  }

  boolean isKnown() {
    return !mebibytes.isEmpty();
  }

  double onWorker(String endpoint) {
    return sum(device -> device.endsWith("[" + endpoint + "]"));
  }

  /**
   * Returns the MiB of layers on the head. The token embeddings are always in the head's RAM, and
   * do not count as a layer.
   */
  double onHead(boolean gpu) {
    Predicate<String> inRam = IN_RAM.asMatchPredicate();
    if (gpu) {
      return sum(inRam.negate().and(device -> !device.startsWith("RPC")));
    }
    return allOffloaded ? 0 : sum(inRam);
  }

  private double sum(Predicate<String> devices) {
    return mebibytes.entrySet().stream()
        .filter(each -> devices.test(each.getKey()))
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }
}
