package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Subject;
import dev.strixup.cli.relay.CommandProcess;
import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.Known;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Connections;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The services that a command uses. Each is created on first use. */
public final class CommandContext implements AutoCloseable {
  private final Home home;
  private final Terminal terminal;
  private final CommandProcess process;
  private final List<Runnable> cleanUps = new ArrayList<>();
  private @Nullable Bundles bundles;
  private @Nullable SortedMap<String, ModuleContents> modules;

  public CommandContext(Home home, CommandProcess process, Terminal terminal) {
    this.home = home;
    this.process = process;
    this.terminal = terminal;
  }

  public Home home() {
    return home;
  }

  public Terminal terminal() {
    return terminal;
  }

  CommandProcess process() {
    return process;
  }

  /** Resolves a path against the user's working directory, which is not the worker's. */
  public Path resolve(Path path) {
    return process.folder().resolve(path);
  }

  public ClusterFile read(Path file) {
    // Such names as /dev/stdin and /dev/fd/63 mean something else in another process.
    Path place = resolve(file).normalize();
    if (place.startsWith("/dev") || place.startsWith("/proc") || !Files.isRegularFile(place)) {
      process.requireOwnProcess();
    }
    return ClusterFile.read(file, process.folder(), home.environment());
  }

  public ClusterFile.Checked check(Path file) {
    return check(read(file));
  }

  public ClusterFile.Checked check(ClusterFile file) {
    return check(file, this::warn);
  }

  private ClusterFile.Checked check(ClusterFile file, Consumer<String> warnings) {
    ClusterFile.Checked checked = file.check(modules());
    checked.warnings().forEach(warnings);
    return checked;
  }

  private void warn(String warning) {
    terminal.note("warning: " + warning);
  }

  /** Checks the file, but only warns if its settings are invalid. */
  public Optional<ClusterFile.Checked> checkIfPossible(ClusterFile file) {
    return checkIfPossible(file, this::warn);
  }

  private Optional<ClusterFile.Checked> checkIfPossible(
      ClusterFile file, Consumer<String> warnings) {
    try {
      return Optional.of(check(file, warnings));
    } catch (BadInput bad) {
      warnings.accept(String.valueOf(bad.getMessage()));
      return Optional.empty();
    }
  }

  /**
   * Returns access to the file's nodes. If the file's settings are invalid, the cluster has no
   * sections.
   */
  public ClusterAccess accessDespiteSettings(ClusterFile file) {
    return access(checkIfPossible(file).orElseGet(() -> withoutSettings(file)));
  }

  /**
   * Like {@link #accessDespiteSettings}, but without the warnings. Past runs do not depend on the
   * file's settings, so a file that names only the nodes is enough to read them.
   */
  public ClusterAccess accessForHistory(ClusterFile file) {
    return access(checkIfPossible(file, ignored -> {}).orElseGet(() -> withoutSettings(file)));
  }

  private ClusterFile.Checked withoutSettings(ClusterFile file) {
    return new StoredCluster(nodes(file)).checked(modules());
  }

  /**
   * Returns the file's nodes. If its SSH configuration is missing, it uses the details saved last
   * time.
   */
  private Cluster nodes(ClusterFile file) {
    try {
      return file.bare();
    } catch (BadInput unusable) {
      return Known.read(new ClusterFolder(home, file.name()))
          .map(Known::file)
          .orElseThrow(() -> unusable);
    }
  }

  /** Fails with a message for each node that cannot be used. */
  public ClusterAccess logIn(ClusterFile file) {
    ClusterAccess access = access(check(file));
    InteractiveLogin login = new InteractiveLogin(access, terminal);
    login.require(login.attempt());
    return access;
  }

  public Daemon engine() {
    return new Daemon(home, terminal::note);
  }

  public Bundles bundles() {
    if (bundles == null) {
      bundles = process.bundles();
      for (Bundles.Refused file : bundles.refused()) {
        terminal.note("warning: " + file.file() + " is refused: " + file.reason());
      }
    }
    return bundles;
  }

  public SortedMap<String, ModuleContents> modules() {
    if (modules == null) {
      modules = new TreeMap<>();
      for (Revision revision : bundles().leaseAll()) {
        modules.put(revision.module(), revision.contents());
        cleanUps.add(revision::close);
      }
    }
    return modules;
  }

  /** Starts the engine in the background, but only if this state folder has had one before. */
  public void wakeEngine() {
    if (hasEngine()) {
      process.wakeEngine();
    }
  }

  public void startEngine() {
    ask(runs -> true);
  }

  public <T> T ask(Function<Runs, T> request) {
    return process.ask(request);
  }

  /** Whether this state folder has ever had an engine. */
  public boolean hasEngine() {
    return engine().service().isPresent();
  }

  public void tell(Consumer<Runs> order) {
    ask(
        runs -> {
          order.accept(runs);
          return true;
        });
  }

  /** Lets the command use the last run's logins, if it can. */
  public void takeOverLogins(ClusterAccess access) {
    process.takeOver(access);
  }

  public RunLookup lookup() {
    return new RunLookup(this);
  }

  public PlanView dryRun(ClusterAccess access) {
    return new PlanView(DryRun.of(access, modules(), DryRun.Reach.AS_A_RUN, Set.of()));
  }

  public ClusterAccess access(ClusterFile.Checked checked) {
    // A proxy may read the user's variables, or ask on their terminal.
    if (checked.cluster().nodes().stream()
        .anyMatch(node -> !node.endpoint().proxyCommand().isEmpty())) {
      process.requireOwnProcess();
    }
    SecretHandover handover = new SecretHandover(home, checked.cluster().name());
    handover.fromThisLogin(checked.secrets());
    Connections connections = new Connections(home.connectionFactory(), handover);
    cleanUps.add(connections::close);
    terminal.blank(handover.secrets());
    return new ClusterAccess(Manifest.of(checked.cluster()), connections, handover);
  }

  /**
   * Returns access with the same logins, for a command that may keep reconnecting for days. It
   * pauses after a refused login, because sshd locks out a client that fails too often.
   */
  ClusterAccess lasting(ClusterAccess access) {
    Connections connections =
        new Connections(home.connectionFactory(), access.handover(), Duration.ofSeconds(15));
    connections.adopt(access.connections());
    cleanUps.add(connections::close);
    return new ClusterAccess(access.manifest(), connections, access.handover());
  }

  /** Moves the command out of the worker. This is for commands that may run for days. */
  public void requireOwnProcess() {
    process.requireOwnProcess();
  }

  /** The chosen modules that have a subject, in the order of the plan. */
  public Map<String, Subject<?>> subjects(Cluster cluster) {
    List<String> chosen = new ArrayList<>(cluster.chosen());
    chosen.retainAll(modules().keySet());
    chosen.sort(Comparator.comparingInt(cluster.modules()::indexOf));
    return subjects(chosen);
  }

  public Map<String, Subject<?>> subjects(List<String> chosen) {
    Map<String, Subject<?>> subjects = new LinkedHashMap<>();
    for (String name : chosen) {
      requireNonNull(modules().get(name))
          .subject()
          .ifPresent(subject -> subjects.put(name, subject));
    }
    return subjects;
  }

  @Override
  public void close() {
    cleanUps.forEach(Runnable::run);
    process.close();
  }
}
