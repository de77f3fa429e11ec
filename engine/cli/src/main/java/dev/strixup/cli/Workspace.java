package dev.strixup.cli;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Subject;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Trouble;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.bundles.Contents;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.engine.Engine;
import dev.strixup.runtime.engine.Run;
import dev.strixup.runtime.engine.Runs;
import dev.strixup.runtime.steps.Handover;
import dev.strixup.runtime.steps.Secrets;
import dev.strixup.runtime.steps.Site;
import dev.strixup.ssh.Connections;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a command works with. Each part is made when it is first asked for. */
final class Workspace implements AutoCloseable {
  private final Home home;
  private final Terminal terminal;
  private final Venue venue;
  private final List<Runnable> cleanUps = new ArrayList<>();
  private @Nullable Bundles bundles;
  private @Nullable SortedMap<String, Contents> modules;

  Workspace(Home home, Venue venue, Terminal terminal) {
    this.home = home;
    this.venue = venue;
    this.terminal = terminal;
  }

  Home home() {
    return home;
  }

  Terminal terminal() {
    return terminal;
  }

  Venue venue() {
    return venue;
  }

  ClusterFile read(Path file) {
    // Such names as /dev/stdin and /dev/fd/63 mean something else in another process.
    Path place = venue.folder().resolve(file).normalize();
    if (place.startsWith("/dev") || place.startsWith("/proc") || !Files.isRegularFile(place)) {
      venue.requireOwnProcess();
    }
    return ClusterFile.read(file, venue.folder(), home.environment());
  }

  Engine engine() {
    return new Engine(home, terminal::note);
  }

  Bundles bundles() {
    if (bundles == null) {
      bundles = venue.bundles();
      for (Bundles.Refused file : bundles.refused()) {
        terminal.note("warning: " + file.file() + " is refused: " + file.reason());
      }
    }
    return bundles;
  }

  SortedMap<String, Contents> modules() {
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
  void wakeEngine() {
    if (engine().service().isPresent()) {
      venue.wakeEngine();
    }
  }

  void startEngine() {
    ask(runs -> true);
  }

  <T> T ask(Function<Runs, T> request) {
    return venue.ask(request);
  }

  /** Starts no engine where there has never been one. */
  Optional<Run> latest(String cluster) {
    return engine().service().flatMap(service -> ask(runs -> runs.latest(cluster)));
  }

  boolean underWay(String cluster) {
    return engine().service().isPresent() && ask(runs -> runs.open(cluster));
  }

  void tell(Consumer<Runs> order) {
    ask(
        runs -> {
          order.accept(runs);
          return true;
        });
  }

  Run requireRun(ClusterFile file) {
    return latest(file.name())
        .orElseThrow(
            () ->
                new Trouble(
                    file.name() + " has had no run yet",
                    "",
                    "Start one with: strixup apply " + file.path()));
  }

  RunView view(Run run) {
    return new RunView(run, engine().service().orElseThrow().page(run.cluster(), run.runId()));
  }

  Site site(ClusterFile.Checked checked) {
    // A proxy may read the user's variables, or ask on their terminal.
    if (checked.cluster().nodes().stream()
        .anyMatch(node -> !node.endpoint().proxyCommand().isEmpty())) {
      venue.requireOwnProcess();
    }
    Handover handover = new Handover(home, checked.cluster().name());
    handover.fromThisLogin(checked.secrets());
    Connections connections = new Connections(handover);
    cleanUps.add(connections::close);
    cleanUps.add(() -> Secrets.forget(handover));
    return new Site(checked.cluster(), connections, handover);
  }

  /** The chosen modules that have a subject, in the order of the plan. */
  Map<String, Subject<?>> subjects(List<String> chosen) {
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
    venue.close();
  }
}
