package dev.strixup.host;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A node's resource usage. GPU figures come from sysfs, because amd-smi is blank on Strix Halo. */
final class Usage {
  private static final String MEMINFO = "/proc/meminfo";
  private static final String LOAD = "/proc/loadavg";
  private static final String UPTIME = "/proc/uptime";
  private static final String DEVICES = "/sys/bus/pci/devices/*";
  private static final String POOLS = DEVICES + "/mem_info_*_total";
  private static final String BUSY = "/gpu_busy_percent";
  private static final String TEMPERATURE = "/hwmon/*/temp1_input";
  private static final String POWER = "/hwmon/*/power1_average";
  private static final String POWER_NOW = "/hwmon/*/power1_input";
  private static final Command DISK = Command.of("df", "--block-size=1", "--output=avail", ".");

  private final BatchRead batch;

  /** The largest memory pool of any GPU, which holds the model. On Strix Halo, that is the GTT. */
  private final Optional<String> pool;

  private Usage(Node node) {
    batch =
        BatchRead.of(
            node,
            List.of(
                MEMINFO,
                LOAD,
                UPTIME,
                POOLS,
                DEVICES + "/mem_info_*_used",
                DEVICES + BUSY,
                DEVICES + TEMPERATURE,
                DEVICES + POWER,
                DEVICES + POWER_NOW),
            DISK);
    pool =
        batch.paths(POOLS).stream()
            .max(Comparator.comparingLong(path -> batch.number(path).orElse(0)));
  }

  static Table of(Node node) {
    Usage usage = new Usage(node);
    return Table.of(
            "usage",
            "Usage",
            Table.text("node", "Node"),
            Table.number("memoryUsedBytes", "RAM"),
            Table.number("gpuMemoryUsedBytes", "GPU memory"),
            Table.number("gpuBusyPercent", "GPU %"),
            Table.number("load", "Load"),
            Table.number("temperatureCelsius", "°C"),
            Table.number("powerWatts", "W"),
            Table.number("diskFreeBytes", "Disk free"),
            Table.number("uptimeSeconds", "Up"))
        .row(
            node.name(),
            usage.memory(),
            usage.gpuMemory(),
            usage.sensor(1, BUSY),
            usage.firstWord(LOAD),
            usage.sensor(1e3, TEMPERATURE),
            usage.sensor(1e6, POWER, POWER_NOW),
            usage.disk(),
            usage.firstWord(UPTIME).replaceFirst("\\..*", ""));
  }

  private String memory() {
    Fields kibibytes = Fields.parse(batch.text(MEMINFO), ':');
    OptionalLong total = kibibytes.number("MemTotal");
    OptionalLong available = kibibytes.number("MemAvailable");
    return total.isPresent() && available.isPresent()
        ? "" + 1024 * (total.getAsLong() - available.getAsLong())
        : "";
  }

  private String gpuMemory() {
    return pool.map(total -> batch.text(total.replaceFirst("total$", "used"))).orElse("");
  }

  /** Returns the value of the first of these sensor files that exists and is readable. */
  private String sensor(double perUnit, String... files) {
    return pool.stream()
        .map(path -> path.substring(0, path.lastIndexOf('/')))
        .flatMap(gpu -> Stream.of(files).flatMap(file -> batch.paths(gpu + file).stream()))
        .flatMap(path -> batch.number(path).stream().boxed())
        .findFirst()
        .map(reading -> "" + Math.round(reading / perUnit))
        .orElse("");
  }

  private String disk() {
    return batch.output(DISK).text().lines().skip(1).findFirst().orElse("").strip();
  }

  private String firstWord(String path) {
    return batch.text(path).split(" ", 2)[0];
  }
}
