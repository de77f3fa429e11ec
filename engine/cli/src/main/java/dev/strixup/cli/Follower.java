package dev.strixup.cli;

import dev.strixup.cli.view.Progress;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.engine.Run;
import dev.strixup.runtime.steps.Handover;
import dev.strixup.workflows.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Follows a run until it is done, parked or cancelled. */
final class Follower {
  private final Workspace workspace;
  private final Terminal terminal;
  private final ClusterFile file;

  Follower(Workspace workspace, ClusterFile file) {
    this.workspace = workspace;
    this.file = file;
    terminal = workspace.terminal();
  }

  /** Returns the exit code. What had happened by the look {@code before} is not shown again. */
  int follow(Optional<Run> before) {
    List<Status.Event> known =
        before.filter(Run::open).map(run -> run.status().journal()).orElse(List.of());
    Progress progress =
        new Progress(terminal, known.isEmpty() ? 0 : known.get(known.size() - 1).number());
    Thread farewell =
        new Thread(
            () ->
                terminal.note(
                    "\nDetached; the run goes on. Follow it again with: strixup apply "
                        + file.path()));
    Runtime.getRuntime().addShutdownHook(farewell);
    try {
      return report(until(progress::show, run -> run.status().state() != Status.State.RUNNING));
    } finally {
      Runtime.getRuntime().removeShutdownHook(farewell);
    }
  }

  Run until(Consumer<Run> watcher, Predicate<Run> enough) {
    for (int round = 0; ; round++) {
      Run run = look();
      watcher.accept(run);
      if (enough.test(run)) {
        if (!run.open()) {
          new Handover(workspace.home(), run.cluster()).clear();
        }
        return run;
      }
      Parallel.sleep(Duration.ofMillis(Math.min(400, 100 + round * 5L)));
    }
  }

  int report(Run run) {
    RunView view = workspace.view(run);
    terminal.lines(
        run.status().state() == Status.State.DONE
            ? view.findings()
            : view.pending(file.path().toString()));
    terminal.line("");
    terminal.line(view.headline());
    terminal.lines(view.link());
    terminal.object(view.json());
    return switch (run.status().state()) {
      case RUNNING, DONE -> 0;
      case PARKED -> RunView.PARKED;
      case CANCELLED -> Main.FAILED;
    };
  }

  Run look() {
    return workspace.ask(runs -> runs.latest(file.name()).orElseThrow());
  }
}
