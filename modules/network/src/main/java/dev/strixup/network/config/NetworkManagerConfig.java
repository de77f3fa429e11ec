package dev.strixup.network.config;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.network.node.LinkTraining;
import dev.strixup.network.node.NetworkService;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A NetworkManager profile, which also puts the interface in firewalld's trusted zone.
 *
 * @param state NetworkManager's number for the device's state
 * @param zone empty where firewalld does not run
 * @param own strixup's profile, if the node has it
 */
public record NetworkManagerConfig(
    NetworkSetup setup,
    long state,
    Optional<String> zone,
    Optional<Fields> own,
    List<Connection> connections)
    implements FabricConfig {
  public static final String NAME = "NetworkManager";

  static final Change DELETE = Change.of("Delete the profile " + Profile.NAME, Profile.DELETE);

  private static final int UNMANAGED = 10;
  private static final int PREPARING = 40;
  private static final int CONNECTED = 100;
  private static final String STATE = "GENERAL.STATE";
  private static final Map<String, Integer> DEVICE_STATES =
      Map.of("activating", PREPARING, "activated", CONNECTED);
  private static final int NO_SUCH_PROFILE = 10;
  private static final String FIREWALLD = "org.fedoraproject.FirewallD1";
  private static final Command CONNECTIONS =
      Command.of("nmcli", "--terse", "--escape", "no", "--fields", "UUID,DEVICE,FILENAME")
          .with("connection", "show");

  /** A profile; {@code device} is blank unless it is active. */
  public record Connection(String uuid, String device, String file) {
    public static List<Connection> parse(String listing) {
      return listing
          .lines()
          .map(line -> line.split(":", 3))
          .filter(fields -> fields.length == 3)
          .map(fields -> new Connection(fields[0], fields[1], fields[2]))
          .toList();
    }

    /** Ubuntu keeps profiles in netplan, which writes them to /run at each boot. */
    boolean persistent() {
      return !file.isEmpty() && (!file.startsWith("/run/") || file.contains("/netplan-"));
    }
  }

  static List<Command> commands(String device) {
    return List.of(zoneOf(device), CONNECTIONS, Profile.SHOW);
  }

  /** Returns empty unless NetworkManager runs and manages the interface. */
  static Optional<NetworkManagerConfig> from(NetworkSetup setup) {
    BatchRead batch = setup.batch();
    if (!setup.unit(NetworkService.NETWORK_MANAGER).active()) {
      return Optional.empty();
    }
    Optional<Fields> own =
        batch.output(Profile.SHOW).exitCode() == NO_SUCH_PROFILE
            ? Optional.empty()
            : Optional.of(Fields.parse(batch.read(Profile.SHOW), ':'));
    long state = state(setup, own);
    return Optional.of(
            new NetworkManagerConfig(
                setup,
                state,
                setup.unit(NetworkService.FIREWALLD).active()
                    ? Optional.of(batch.read(zoneOf(setup.device())).replaceAll("^s |[\"\\s]", ""))
                    : Optional.empty(),
                own,
                Connection.parse(batch.read(CONNECTIONS))))
        .filter(config -> state > UNMANAGED);
  }

  static Problem leavesAlone(NetworkSetup setup) {
    Command search =
        Command.of(
                "grep",
                "-rsE",
                "^(unmanaged-devices *=|managed *= *(0|false|no))",
                "--include=*.conf")
            .with(
                "/etc/NetworkManager",
                "/run/NetworkManager/conf.d",
                "/usr/lib/NetworkManager/conf.d");
    String settings = setup.node().probe(search.asRoot()).text();
    return new Problem(
        "NetworkManager does not manage " + setup.device() + ", and no other manager runs",
        ("nmcli device show " + setup.device() + " says unmanaged\n" + settings).strip(),
        (settings.isEmpty()
            ? "Its files do not say why. Try: sudo nmcli device set "
                + setup.device()
                + " managed yes"
            : "Take it out of the setting that excludes it. An empty file of the same name in"
                + " /etc/NetworkManager/conf.d overrides one in /usr/lib. Then run: sudo nmcli general reload"));
  }

  boolean hasOwnProfile() {
    return own.isPresent();
  }

  @Override
  public String manager() {
    return NAME;
  }

  @Override
  public Optional<Problem> obstacle(WantedLink wanted) {
    return Optional.empty();
  }

  @Override
  public boolean isSaved(WantedLink wanted) {
    return own.isPresent() ? ownIsSaved(wanted) : isHandBuilt(wanted);
  }

  @Override
  public List<String> faults(WantedLink wanted) {
    List<String> faults = new ArrayList<>();
    zone.filter(found -> !found.equals(Profile.ZONE))
        .map(found -> found.isEmpty() ? "no firewall zone" : "the firewall zone " + found)
        .ifPresent(found -> faults.add("is in " + found + " instead of " + Profile.ZONE));
    if (ownIsSaved(wanted) && !ownIsActive()) {
      faults.add("does not use its profile " + Profile.NAME);
    }
    return faults;
  }

  @Override
  public boolean isStarting(WantedLink wanted) {
    return ownIsSaved(wanted)
        && (ownIsActive()
            ? state >= PREPARING && state < CONNECTED
            : state != CONNECTED && LinkTraining.afterBoot(setup.node()));
  }

  @Override
  public List<Change> changes(WantedLink wanted) {
    Change activate =
        Change.of(
            "Activate the profile " + Profile.NAME + " on " + wanted.device(), Profile.ACTIVATE);
    return ownIsSaved(wanted) ? List.of(activate) : List.of(save(new Profile(wanted)), activate);
  }

  private Change save(Profile wanted) {
    String summary = "Save the profile " + Profile.NAME + " for " + setup.device();
    List<String> after = Profile.lines(wanted.settings());
    if (own.isEmpty()) {
      return Change.of(summary, wanted.add()).withDiff(Diff.of(List.of(), after));
    }
    Change change =
        own.get().get("connection.type").equals(wanted.type())
            ? Change.of(summary, wanted.modify())
            : Change.of(summary, Profile.DELETE, wanted.add());
    return change.withDiff(Diff.of(Profile.lines(wanted.settings(), own.get()), after));
  }

  private boolean ownIsSaved(WantedLink wanted) {
    return ownConnection().filter(Connection::persistent).isPresent()
        && says(own.orElseThrow(), new Profile(wanted).settings());
  }

  private boolean ownIsActive() {
    return active().isPresent() && active().equals(ownConnection());
  }

  /** Whether the user's own profile has the wanted settings and survives a reboot. */
  private boolean isHandBuilt(WantedLink wanted) {
    return active()
        .filter(Connection::persistent)
        .map(active -> setup.node().read(Profile.show("uuid", active.uuid()).asRoot()))
        .map(text -> Fields.parse(text, ':'))
        .filter(profile -> says(profile, new Profile(wanted).essentials()))
        .filter(profile -> zone.isEmpty() || profile.get("connection.zone").equals(Profile.ZONE))
        .isPresent();
  }

  private Optional<Connection> active() {
    return connections.stream().filter(each -> each.device().equals(setup.device())).findFirst();
  }

  private Optional<Connection> ownConnection() {
    String uuid = own.map(fields -> fields.get("connection.uuid")).orElse("");
    return connections.stream().filter(connection -> connection.uuid().equals(uuid)).findFirst();
  }

  private static boolean says(Fields profile, Map<String, String> settings) {
    return Profile.lines(settings, profile).equals(Profile.lines(settings));
  }

  /** Takes the state from strixup's profile if it is active, which saves a slow call of nmcli. */
  private static long state(NetworkSetup setup, Optional<Fields> own) {
    Command ask =
        Command.of("nmcli", "--terse", "--fields", STATE, "device", "show", setup.device());
    return own.filter(profile -> profile.get("GENERAL.DEVICES").equals(setup.device()))
        .map(profile -> DEVICE_STATES.get(profile.get(STATE)))
        .map(Long::valueOf)
        .orElseGet(
            () -> Fields.parse(setup.node().read(ask.asRoot()), ':').number(STATE).orElse(0));
  }

  /** D-Bus takes milliseconds where firewall-cmd takes half a second. */
  private static Command zoneOf(String device) {
    return Command.of("busctl", "--auto-start=no", "--timeout=100", "call", FIREWALLD)
        .with(
            "/org/fedoraproject/FirewallD1",
            FIREWALLD + ".zone",
            "getZoneOfInterface",
            "s",
            device);
  }
}
