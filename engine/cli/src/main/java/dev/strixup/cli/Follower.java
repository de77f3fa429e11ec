package dev.strixup.cli;

import dev.strixup.cli.view.Progress;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.Trouble;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.engine.Engine;
import dev.strixup.runtime.engine.Run;
import dev.strixup.runtime.engine.Runs;
import dev.strixup.runtime.steps.Handover;
import dev.strixup.workflows.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Follows a run until it is done, parked or cancelled. */
final class Follower {
  /** How long the service may fail to answer before the command gives up. The run goes on. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Workspace workspace;
  private final Terminal terminal;
  private final ClusterFile file;
  private Runs runs;

  Follower(Workspace workspace, ClusterFile file) {
    this.workspace = workspace;
    this.file = file;
    terminal = workspace.terminal();
    runs = workspace.runs();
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

  /** A query waits long for a dead worker, so the engine is watched while it is under way. */
  Run look() {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      Runs asked = runs;
      CompletableFuture<Run> answer = Parallel.start(() -> asked.latest(file.name()).orElseThrow());
      try {
        return answer.get(terminal.live() ? 5 : 10, TimeUnit.SECONDS);
      } catch (ExecutionException | TimeoutException silence) {
        if (revive()) {
          deadline = Instant.now().plus(PATIENCE);
        } else if (Instant.now().isAfter(deadline)) {
          throw new Trouble(
              "The engine does not answer",
              String.valueOf(silence.getCause()),
              "Nothing is lost. See strixup engine status, then apply again.");
        }
        Parallel.sleep(Duration.ofMillis(200));
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException();
      }
    }
  }

  private boolean revive() {
    Engine engine = workspace.engine();
    if (engine.running()) {
      return false;
    }
    if (engine.stopped()) {
      throw new Trouble(
          "The engine was stopped, so the run stands still",
          "",
          "Go on with: strixup apply " + file.path());
    }
    terminal.note("The engine has died; starting it again.");
    runs = engine.start();
    return true;
  }
}
