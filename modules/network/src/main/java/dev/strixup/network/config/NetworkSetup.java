package dev.strixup.network.config;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.network.StateFiles;
import dev.strixup.network.node.NetworkService;
import dev.strixup.network.node.Routing;
import dev.strixup.network.node.UnitState;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the kernel and the node's network managers report about one interface. */
public record NetworkSetup(Node node, String device, BatchRead batch) {
  /**
   * This command and {@link StateFiles#FABRIC_BEFORE} are all that {@link #savedDevice} needs.
   * Neither requires root.
   */
  public static final Command PROFILE = Profile.SHOW;

  public static NetworkSetup of(Node node, String device) {
    List<String> files =
        Stream.of(
                LiveLink.files(device),
                List.of(StateFiles.FABRIC_BEFORE, Netplan.PATH),
                NetworkdFiles.PATTERNS,
                Ifupdown.FILES)
            .flatMap(List::stream)
            .toList();
    Command[] commands =
        Stream.of(
                List.of(Routing.ADDRESSES, Routing.ROUTES, Routing.DEFAULT_ROUTES_6),
                List.of(NetworkService.STATES),
                NetworkManagerConfig.commands(device))
            .flatMap(List::stream)
            .toArray(Command[]::new);
    return new NetworkSetup(node, device, BatchRead.asRoot(node, files, commands));
  }

  /** The interface for which strixup has saved settings, if any. */
  public static Optional<String> savedDevice(BatchRead batch) {
    return Optional.of(Fields.parse(batch.output(PROFILE).stdout(), ':').get(Profile.DEVICE))
        .filter(device -> !device.isEmpty())
        .or(() -> PriorState.from(batch).map(prior -> prior.link().device()));
  }

  public Optional<String> savedDevice() {
    return savedDevice(batch);
  }

  public LiveLink live() {
    return LiveLink.from(batch, device);
  }

  public Routing routing() {
    return Routing.from(batch);
  }

  /** Returns the manager that already handles the interface, or else a running one that could. */
  public Optional<FabricConfig> config() {
    Optional<NetworkManagerConfig> profile = NetworkManagerConfig.from(this);
    if (profile.filter(NetworkManagerConfig::hasOwnProfile).isPresent()) {
      return Optional.of(profile.get());
    }
    Optional<NetworkdFiles> networkd = NetworkdFiles.from(this);
    Optional<Ifupdown> ifupdown = Ifupdown.from(this);
    return Stream.<Optional<? extends FabricConfig>>of(
            networkd.filter(files -> files.applied().isPresent()).flatMap(this::viaNetworkd),
            profile,
            ifupdown.filter(Ifupdown::claims),
            networkd.flatMap(this::viaNetworkd),
            ifupdown)
        .<FabricConfig>flatMap(Optional::stream)
        .findFirst();
  }

  /** Whether any network manager is running, regardless of which interfaces it manages. */
  public boolean hasManager() {
    return unit(NetworkService.NETWORK_MANAGER).active() || config().isPresent();
  }

  /**
   * Explains why there is no {@link #config}. Starting a manager could cut off SSH, so that is left
   * to the user.
   */
  public Problem unmanaged() {
    if (unit(NetworkService.NETWORK_MANAGER).active()) {
      return NetworkManagerConfig.leavesAlone(this);
    }
    return new Problem(
        "No network manager runs that could keep the fabric's settings",
        "NetworkManager is %s, systemd-networkd is %s, and ifupdown is %s"
            .formatted(
                unit(NetworkService.NETWORK_MANAGER),
                unit(NetworkService.NETWORKD),
                unit(NetworkService.IFUPDOWN)),
        "Enable one of them; it only has to manage the fabric's interface."
            + " systemd-networkd touches no"
            + " interface that has no file in /etc/systemd/network or netplan:\n"
            + "sudo systemctl enable --now systemd-networkd");
  }

  /** Removes what strixup saved, regardless of which manager is running. */
  public Removal removal() {
    Removal file = PriorState.from(batch).map(this::removal).orElse(Removal.of(List.of()));
    Stream<Change> profile =
        Stream.of(NetworkManagerConfig.DELETE).filter(each -> batch.output(PROFILE).ok());
    return new Removal(Stream.concat(profile, file.changes().stream()).toList(), file.left());
  }

  Removal removal(PriorState prior) {
    NetworkSetup there =
        prior.link().device().equals(device) ? this : of(node, prior.link().device());
    NetworkdFiles files = new NetworkdFiles(there, Optional.empty());
    return Stream.of(new Netplan(files), new Networkd(files), new Ifupdown(there))
        .filter(file -> file.path().equals(prior.file()))
        .map(file -> file.removal(prior))
        .findFirst()
        .orElse(Removal.of(List.of()));
  }

  UnitState unit(NetworkService service) {
    return service.in(batch.read(NetworkService.STATES));
  }

  private Optional<FabricConfig> viaNetworkd(NetworkdFiles files) {
    if (Netplan.wouldWin(files)) {
      return Optional.of(new Netplan(files));
    }
    // netplan starts networkd at boot without enabling it.
    return unit(NetworkService.NETWORKD).enabled() || files.fromNetplan()
        ? Optional.of(new Networkd(files))
        : Optional.empty();
  }
}
