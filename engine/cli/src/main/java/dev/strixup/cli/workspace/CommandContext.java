package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Subject;
import dev.strixup.cli.relay.CommandProcess;
import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.ProvenStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Connections;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a command works with. Each part is made when it is first asked for. */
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

  public ClusterFile read(Path file) {
    // Such names as /dev/stdin and /dev/fd/63 mean something else in another process.
    Path place = process.folder().resolve(file).normalize();
    if (place.startsWith("/dev") || place.startsWith("/proc") || !Files.isRegularFile(place)) {
      process.requireOwnProcess();
    }
    return ClusterFile.read(file, process.folder(), home.environment());
  }

  public ClusterFile.Checked check(Path file) {
    return check(read(file));
  }

  public ClusterFile.Checked check(ClusterFile file) {
    ClusterFile.Checked checked = file.check(modules());
    checked.warnings().forEach(warning -> terminal.note("warning: " + warning));
    return checked;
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

  /** Starts the engine in the background, only where there has been one before. */
  public void wakeEngine() {
    if (engine().service().isPresent()) {
      process.wakeEngine();
    }
  }

  public void startEngine() {
    ask(runs -> true);
  }

  public <T> T ask(Function<Runs, T> request) {
    return process.ask(request);
  }

  /** Starts no engine where there has never been one. */
  public Optional<Run> latest(String cluster) {
    return engine().service().flatMap(service -> ask(runs -> runs.latest(cluster)));
  }

  public boolean underWay(String cluster) {
    return engine().service().isPresent() && ask(runs -> runs.underWay(cluster));
  }

  public void tell(Consumer<Runs> order) {
    ask(
        runs -> {
          order.accept(runs);
          return true;
        });
  }

  /** Starts no engine: one that is stopped would take up its runs. */
  public Optional<Applied> applied(String cluster) {
    Optional<Applied> kept = Applied.read(home, cluster);
    try {
      boolean settled =
          kept.filter(Applied::done).isPresent() && !ProvenStates.awaitTrial(home, cluster);
      return settled || engine().serverPid().isEmpty() ? kept : applied(latest(cluster), cluster);
    } catch (CannotContinue | BadInput leftToOtherCommands) {
      return kept;
    }
  }

  /** The record, brought up to date with the cluster's latest run, or else made from that. */
  Optional<Applied> applied(Optional<Run> latest, String cluster) {
    return Applied.read(home, cluster)
        .or(() -> latest.flatMap(run -> ask(runs -> runs.applied(run))))
        .map(record -> latest.map(run -> record.seeing(run, home)).orElse(record));
  }

  /** For a cluster of which the state folder has no record, its history is asked. */
  ProvenStates proven(Cluster file, Optional<Run> latest, Optional<Applied> last) {
    ProvenStates states = ProvenStates.read(home, file.name(), last);
    if (states.lastGood().isEmpty() && Applied.read(home, file.name()).isEmpty()) {
      states =
          latest
              .flatMap(run -> ask(runs -> runs.history().lastReached(run)))
              .map(ProvenStates::of)
              .orElse(states);
    }
    return states.sharingANodeWith(file);
  }

  /** Up to date with the cluster's latest run. */
  public ProvenStates proven(Cluster file, Optional<Run> latest) {
    return proven(file, latest, applied(latest, file.name()));
  }

  /** Starts no engine. */
  public ProvenStates proven(Cluster file) {
    return ProvenStates.read(home, file.name(), applied(file.name())).sharingANodeWith(file);
  }

  public DiskUse diskUse(ClusterAccess access) {
    Cluster file = access.cluster();
    List<Cluster> former = Applied.read(home, file.name()).map(Applied::touched).orElse(List.of());
    return new DiskUse(access, modules(), statesToSpare(file), former);
  }

  /** What serves or may be rolled back to, whatever the file says now. */
  private List<Cluster> statesToSpare(Cluster file) {
    Optional<Run> latest = engine().serverRunning() ? latest(file.name()) : Optional.empty();
    Optional<Applied> last =
        applied(latest, file.name()).filter(record -> record.sharesANodeWith(file));
    return Stream.of(
            last.map(Applied::cluster).stream(),
            proven(file, latest, last).all().stream(),
            ProvenStates.ofNeighbours(home, file))
        .flatMap(states -> states)
        .distinct()
        .toList();
  }

  public NextRun nextRun(Cluster file) {
    return new NextRun(home, file, applied(file.name()));
  }

  /** A local engine has one owner, so a run with another key is one whose key was lost. */
  public boolean abandonForeign(String cluster) {
    return engine().local()
        && engine().service().isPresent()
        && ask(runs -> runs.abandonForeign(cluster));
  }

  /** Tells whether one was under way. */
  public boolean cancelBench(String cluster) {
    boolean was = engine().service().isPresent() && ask(runs -> runs.benches(cluster).cancel());
    if (was) {
      terminal.line("Cancelled the benchmark.");
    }
    return was;
  }

  public Run requireRun(ClusterFile file) {
    return latest(file.name())
        .orElseThrow(
            () ->
                new CannotContinue(
                    file.name() + " has had no run yet",
                    "",
                    "Start one with: strixup apply " + file.path()));
  }

  public PlanView survey(ClusterAccess access) {
    return new PlanView(DryRun.of(access, modules(), DryRun.Reach.AS_A_RUN, Set.of()));
  }

  public RunView view(Run run) {
    return new RunView(run, engine().service().orElseThrow().page(run.workflowId(), run.runId()));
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
    return new ClusterAccess(checked.cluster(), connections, handover);
  }

  /** The same logins, for a command that tries for days: sshd locks out one that fails too fast. */
  ClusterAccess lasting(ClusterAccess access) {
    Connections connections =
        new Connections(home.connectionFactory(), access.handover(), Duration.ofSeconds(15));
    connections.adopt(access.connections());
    cleanUps.add(connections::close);
    return new ClusterAccess(access.cluster(), connections, access.handover());
  }

  /** For a command that may not end for days, and so has no place in the worker. */
  public void requireOwnProcess() {
    process.requireOwnProcess();
  }

  /** The chosen modules that have a subject, in the order of the plan. */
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
