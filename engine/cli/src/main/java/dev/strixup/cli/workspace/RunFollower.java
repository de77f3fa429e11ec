package dev.strixup.cli.workspace;

import dev.strixup.cli.relay.Bookmark;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Progress;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.runs.Applied;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows a run until it is done, parked or cancelled. */
public final class RunFollower {

  private final CommandContext workspace;
  private final Terminal terminal;
  private final Bookmark start;
  private final List<StoredProblem> earlierWarnings = new ArrayList<>();

  public RunFollower(CommandContext workspace, ClusterFile file, String id, RunKind kind) {
    this(workspace, new Bookmark(file.name(), id, kind.command(), file.path().toString(), 0));
  }

  public RunFollower(CommandContext workspace, Run run, String file) {
    this(workspace, new Bookmark(run.cluster(), run.id(), run.kind().command(), file, 0));
  }

  private RunFollower(CommandContext workspace, Bookmark start) {
    this.workspace = workspace;
    this.start = start;
    terminal = workspace.terminal();
  }

  /** Adds warnings that were shown before the run began to its JSON. */
  RunFollower alsoReporting(List<StoredProblem> warnings) {
    earlierWarnings.addAll(warnings);
    return this;
  }

  /** Returns the exit code. What had happened by the look {@code before} is not shown again. */
  public int follow(Optional<Run> before) {
    return followFrom(
        before.filter(run -> run.id().equals(start.run())).map(RunFollower::lastEvent).orElse(0));
  }

  /** Goes on with a run that the worker was following, whatever has become of the file. */
  public static Optional<Integer> takeUp(CommandContext workspace) {
    Optional<Bookmark> left = workspace.process().earlier().bookmark();
    return left.map(at -> new RunFollower(workspace, at).followFrom(at.lastEvent()));
  }

  /** Cancels the run, and waits for its end. The nodes stay as they are. */
  public Run leave() {
    if (look().open()) {
      workspace.tell(runs -> runs.leave(start.cluster()));
    }
    return until(run -> {}, run -> !run.open());
  }

  /** The same, but a trial that is at work goes back first, and parks if it cannot. */
  public Run cancel() {
    Run now = look();
    if (now.trial().isEmpty() || now.status().state() != Status.State.RUNNING) {
      return leave();
    }
    workspace.tell(runs -> runs.cancel(start.cluster()));
    return until(
        new Progress(terminal, lastEvent(now))::show,
        run -> run.status().state() != Status.State.RUNNING);
  }

  /** Waits, and shows nothing, until the run has parked or ended. */
  void await() {
    until(run -> {}, run -> run.status().state() != Status.State.RUNNING);
  }

  private int followFrom(int lastShown) {
    Progress progress = new Progress(terminal, lastShown);
    mark(lastShown);
    return report(
        until(
            run -> {
              progress.show(run);
              mark(lastEvent(run));
            },
            run -> run.status().state() != Status.State.RUNNING));
  }

  private void mark(int lastShown) {
    workspace.process().mark(start.at(lastShown));
  }

  private static int lastEvent(Run run) {
    List<Status.Event> journal = run.status().journal();
    return journal.isEmpty() ? 0 : journal.get(journal.size() - 1).number();
  }

  private Run until(Consumer<Run> watcher, Predicate<Run> enough) {
    // Each look costs the engine a query, and only a screen shows more than a line a second.
    Duration pause = Duration.ofMillis(terminal.live() ? 400 : 1_000);
    CompletableFuture<?> ending = workspace.ask(runs -> runs.ending(start.cluster()));
    while (true) {
      boolean expired = Parallel.ends(ending, pause);
      Run run = look();
      watcher.accept(run);
      if (enough.test(run)) {
        settled(run);
        return run;
      }
      if (expired) {
        Parallel.sleep(Duration.ofMillis(100));
        ending = workspace.ask(runs -> runs.ending(start.cluster()));
      }
    }
  }

  private void settled(Run run) {
    Applied.read(workspace.home(), run.cluster())
        .ifPresent(record -> record.seeing(run, workspace.home()));
    if (run.open()) {
      return;
    }
    workspace.tell(
        runs ->
            new SecretHandover(workspace.home(), run.cluster())
                .clearUnless(() -> runs.busy(run.cluster())));
  }

  public int report(Run run) {
    if (run.kind().removes() && run.status().state() == Status.State.PARKED) {
      // Left parked, it would stand in the way of the next run, and nothing is gained by it.
      leave();
      throw ProblemView.failure(run.status().outstanding());
    }
    RunView view = workspace.view(run);
    terminal.lines(run.succeeded() ? view.findings() : view.pending(start.file()));
    terminal.line("");
    terminal.line(view.headline());
    terminal.lines(view.link());
    Map<String, Object> object = view.json();
    object.put(
        "warnings",
        Stream.concat(earlierWarnings.stream(), run.status().warnings().stream()).toList());
    terminal.object(object);
    return switch (run.status().state()) {
      case RUNNING -> 0;
      case DONE -> run.succeeded() ? 0 : ExitCode.FAILED;
      case PARKED -> ExitCode.PARKED;
      case CANCELLED -> ExitCode.FAILED;
    };
  }

  public Run look() {
    return workspace.ask(runs -> runs.find(start.cluster(), start.run()));
  }
}
