package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.network.Transport;
import dev.strixup.network.node.NetworkService;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;

/**
 * A stanza for Debian's ifupdown. All the stanzas of an interface add up, so strixup's can complete
 * the user's but not override it.
 */
record Ifupdown(NetworkSetup setup) implements ConfigFile {
  private static final String MAIN = "/etc/network/interfaces";
  private static final String PATH = MAIN + ".d/strixup-fabric";
  private static final String INCLUDES_FOLDER =
      "(?ms).*^\\s*(source\\s+\\S*interfaces\\.d/\\*|source-directory\\s+\\S*interfaces\\.d/?)\\s*$.*";

  static final List<String> FILES = List.of(MAIN, MAIN + ".d/*");

  /**
   * Checks only that the service is enabled. It counts as failed once any interface has failed, but
   * still runs at the next boot.
   */
  static Optional<Ifupdown> from(NetworkSetup setup) {
    return Optional.of(new Ifupdown(setup))
        .filter(each -> setup.unit(NetworkService.IFUPDOWN).enabled());
  }

  boolean claims() {
    return found().isPresent() || !stanzas().isEmpty();
  }

  @Override
  public String manager() {
    return "ifupdown";
  }

  @Override
  public String path() {
    return PATH;
  }

  /**
   * Omits "auto" for Thunderbolt, whose interface comes and goes. A missing "auto" interface makes
   * the service fail at boot.
   */
  @Override
  public String text(WantedLink wanted) {
    String device = wanted.device();
    return HEADING
        + (wanted.transport() == Transport.THUNDERBOLT ? "" : "auto " + device + "\n")
        + ("allow-hotplug " + device + "\n")
        + (userGivesAddress(wanted)
            ? "iface " + device + " inet manual\n"
            : "iface " + device + " inet static\n    address " + wanted.address() + "\n")
        + ("    mtu " + wanted.mtu() + "\n")
        + (wanted.connectedMode()
            ? "    pre-up echo connected > /sys/class/net/$IFACE/mode\n"
            : "");
  }

  @Override
  public Optional<Problem> obstacle(WantedLink wanted) {
    if (isHandBuilt(wanted)) {
      return Optional.empty();
    }
    Optional<Stanza> rival = stanzas().stream().filter(each -> !each.allows(wanted)).findFirst();
    if (rival.isPresent()) {
      return Optional.of(
          new Problem(
              rival.get().file()
                  + " gives "
                  + wanted.device()
                  + " other settings than the fabric's",
              rival.get().toString(),
              "Run sudo ifdown %s and delete that stanza. If the port serves something else, name the fabric's under network.interfaces."
                  .formatted(wanted.device())));
    }
    return setup.batch().text(MAIN).matches(INCLUDES_FOLDER)
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "ifupdown would not read " + PATH,
                MAIN + " has no source line for it",
                "Add this line to " + MAIN + ":\nsource " + MAIN + ".d/*"));
  }

  @Override
  public boolean isHandBuilt(WantedLink wanted) {
    return userGivesAddress(wanted)
        && stanzas().stream().anyMatch(stanza -> stanza.hasMtu(wanted.mtu()))
        && userFiles().stream()
            .anyMatch(file -> Stanza.startsAtBoot(setup.batch().text(file), wanted.device()));
  }

  /**
   * Flushes the addresses first, because ifup fails if one already exists. If the user has stanzas,
   * applies the settings directly, because ifdown would run the user's hooks.
   */
  @Override
  public List<Command> activation(WantedLink wanted) {
    return stanzas().isEmpty()
        ? List.of(
            tool("ifdown").with("--ignore-errors"),
            Command.of("ip", "-4", "address", "flush", "dev", wanted.device()).asRoot(),
            tool("ifup"))
        : byHand(wanted);
  }

  @Override
  public List<Command> deletion() {
    Command delete = NodeFiles.ROOT.delete(PATH);
    boolean alone = found().isPresent() && stanzas().isEmpty() && setup.live().exists();
    return alone && from(setup).isPresent()
        ? List.of(tool("ifdown").with("--ignore-errors"), delete)
        : List.of(delete);
  }

  private Command tool(String name) {
    return Command.of(name, "--force", setup.device()).asRoot();
  }

  private boolean userGivesAddress(WantedLink wanted) {
    return stanzas().stream().anyMatch(stanza -> stanza.gives(wanted.address()));
  }

  /** Returns the user's stanzas for this interface. */
  private List<Stanza> stanzas() {
    return userFiles().stream()
        .flatMap(file -> Stanza.parse(file, setup.batch().text(file), setup.device()).stream())
        .toList();
  }

  private List<String> userFiles() {
    return FILES.stream()
        .flatMap(pattern -> setup.batch().paths(pattern).stream())
        .filter(file -> !file.equals(PATH))
        .toList();
  }
}
