package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;

/**
 * A netplan file that systemd-networkd renders. The definition has an id of its own, so it neither
 * merges with the installer's for the same interface nor loses to a catch-all.
 */
record Netplan(NetworkdFiles files) implements NetworkdConfig {
  static final String PATH = "/etc/netplan/90-strixup-fabric.yaml";

  private static final String RENDERED = NetworkdFiles.GENERATED + NetworkdFiles.NAME;

  /** Whether netplan is in use, and no plain networkd file takes precedence over it. */
  static boolean wouldWin(NetworkdFiles files) {
    return files.fromNetplan()
        && files.ahead(RENDERED + ".network").isEmpty()
        && files.setup().batch().file(new Networkd(files).path()).isEmpty();
  }

  @Override
  public String manager() {
    return "netplan";
  }

  @Override
  public String path() {
    return PATH;
  }

  @Override
  public String text(WantedLink wanted) {
    return HEADING
        + """
        network:
          version: 2
          ethernets:
            %s:
              renderer: networkd
              match:
                name: "%s"
              addresses: [%s]
              mtu: %s
              dhcp4: false
              link-local: []
              optional: true
        """
            .formatted(NetworkdFiles.NAME, wanted.device(), wanted.address(), wanted.mtu())
        + (wanted.connectedMode() ? "      infiniband-mode: connected\n" : "");
  }

  @Override
  public Optional<Problem> obstacle(WantedLink wanted) {
    return Optional.empty();
  }

  /**
   * Tests the file first, because a file that netplan rejects would leave the next boot with no
   * network.
   */
  @Override
  public List<Command> writing(String text) {
    return List.of(
        Command.script(Netplan.class, "render-netplan.sh").withInput(text).asRoot(),
        NodeFiles.ROOT.write(PATH, "600", text));
  }

  @Override
  public List<Command> deletion() {
    return List.of(
        NodeFiles.ROOT.delete(PATH).with(RENDERED + ".network", RENDERED + ".link"),
        NetworkdFiles.RELOAD);
  }
}
