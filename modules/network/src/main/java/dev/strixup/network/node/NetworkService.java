package dev.strixup.network.node;

import dev.strixup.api.Command;
import java.util.List;
import java.util.stream.Stream;

/** The services that may control an interface. One systemctl call queries them all. */
public enum NetworkService {
  NETWORK_MANAGER("NetworkManager", "NetworkManager.service"),
  NETWORKD("systemd-networkd", "systemd-networkd.service"),
  IFUPDOWN("ifupdown", "networking.service"),
  FIREWALLD("firewalld", "firewalld.service");

  public static final Command STATES =
      UnitState.query(Stream.of(values()).map(service -> service.unit).toArray(String[]::new));

  /** Lists the jobs that are queued or running. This is far cheaper than {@link #STATES}. */
  public static final Command JOBS = Command.of("systemctl", "list-jobs", "--no-legend", "--full");

  private final String word;
  private final String unit;

  NetworkService(String word, String unit) {
    this.word = word;
    this.unit = unit;
  }

  public boolean hasJob(String jobs) {
    return List.of(jobs.split("\\s+")).contains(unit);
  }

  public String word() {
    return word;
  }

  /** {@code states} has a paragraph for each unit, in the order in which they were named. */
  @SuppressWarnings("EnumOrdinal") // STATES names them in this very order
  public UnitState in(String states) {
    return UnitState.parse(Stream.of(states.split("\n\n")).skip(ordinal()).findFirst().orElse(""));
  }
}
