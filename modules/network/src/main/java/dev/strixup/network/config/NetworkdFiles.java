package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.network.node.NetworkService;
import dev.strixup.toolkit.Fields;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The .network files of systemd-networkd, whether a person or netplan wrote them. Of all that match
 * an interface, only the first by name counts.
 *
 * @param applied the one that networkd has chosen for the interface
 */
record NetworkdFiles(NetworkSetup setup, Optional<String> applied) {
  /**
   * This name sorts before any name that starts with two digits, and before any interface's name.
   */
  static final String NAME = "0-strixup-fabric";

  static final String GENERATED = "/run/systemd/network/10-netplan-";
  static final List<String> PATTERNS =
      List.of(
          "/etc/systemd/network/*.network",
          "/etc/systemd/network/*.network.d/*.conf",
          GENERATED + "*.network");
  static final Command RELOAD =
      Command.script(NetworkdFiles.class, "reload-networkd.sh", NAME).asRoot();

  /** Returns empty unless networkd is running, because a query might start it. */
  static Optional<NetworkdFiles> from(NetworkSetup setup) {
    if (!setup.unit(NetworkService.NETWORKD).active()) {
      return Optional.empty();
    }
    Command status =
        Command.of("networkctl", "status", "--full", "--lines=0", "--", setup.device());
    String file = Fields.parse(setup.node().read(status), ':').get("Network File");
    return Optional.of(
        new NetworkdFiles(setup, Optional.of(file).filter(path -> path.startsWith("/"))));
  }

  boolean fromNetplan() {
    return !setup.batch().paths(GENERATED + "*.network").isEmpty();
  }

  /** The user's file that would be chosen over one of this name. */
  Optional<String> ahead(String path) {
    return applied.filter(each -> !each.contains(NAME) && name(each).compareTo(name(path)) < 0);
  }

  Optional<Problem> obstacle(String path) {
    return ahead(path)
        .map(
            other ->
                new Problem(
                    "systemd-networkd would use "
                        + other
                        + " for "
                        + setup.device()
                        + ", not the fabric's settings",
                    "Its name sorts before " + name(path),
                    "Rename it to start with two digits, or make it match other interfaces only."));
  }

  boolean isHandBuilt(WantedLink wanted) {
    return applied
        .filter(path -> !path.contains(NAME))
        .map(this::settings)
        .filter(lines -> lines.contains("Address=" + wanted.address()))
        .filter(lines -> lines.contains("MTUBytes=" + wanted.mtu()))
        .isPresent();
  }

  /** Returns a note if {@link #RELOAD} had to skip the reload. */
  Optional<String> note(boolean written) {
    return written && applied.filter(path -> path.contains(NAME)).isEmpty()
        ? Optional.of(
            "systemd-networkd takes the fabric over at the next boot: a reload would have"
                + " reconfigured other interfaces too.")
        : Optional.empty();
  }

  private List<String> settings(String path) {
    List<String> dropIns = setup.batch().paths("/etc/systemd/network/" + name(path) + ".d/*.conf");
    return Stream.concat(Stream.of(path), dropIns.stream())
        .flatMap(file -> setup.batch().text(file).lines())
        .map(line -> line.replaceAll("\\s", ""))
        .toList();
  }

  private static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
