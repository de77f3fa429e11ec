package dev.strixup.cli.workspace;

import dev.strixup.api.StepSpec;
import dev.strixup.cli.relay.Bookmark;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Progress;
import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows a run until it has ended or parked, and reports that. */
public final class RunFollower {
  private final CommandContext context;
  private final Terminal terminal;
  private final Bookmark start;

  /**
   * Creates a follower. {@code digest} is the digest of the file that the command submitted, or
   * empty.
   */
  RunFollower(CommandContext context, ClusterFile file, RunLine run, String digest) {
    this(context, bookmark(file.name(), run, digest, file.path()));
  }

  public RunFollower(CommandContext context, Run run, Path file) {
    this(context, bookmark(run.cluster(), run.line(), "", file));
  }

  private RunFollower(CommandContext context, Bookmark start) {
    this.context = context;
    this.start = start;
    terminal = context.terminal();
  }

  private static Bookmark bookmark(String cluster, RunLine run, String digest, Path file) {
    return new Bookmark(
        cluster, run.workflowId(), run.id(), digest, run.kind().command(), file.toString(), 0);
  }

  /** Continues following a run that the worker was following, without reading the file again. */
  public static Optional<Integer> takeUp(CommandContext context) {
    Optional<Bookmark> left = context.process().earlier().bookmark();
    return left.map(at -> new RunFollower(context, at).follow(at.lastEvent()));
  }

  /**
   * Follows the run, and returns the exit code. Events up to {@code lastShown} are not shown again.
   */
  public int follow(int lastShown) {
    return report(showUntilStopped(lastShown), List.of());
  }

  public Run showUntilStopped(int lastShown) {
    Progress progress = new Progress(terminal, lastShown);
    context.process().mark(start.at(lastShown));
    return until(
        run -> {
          progress.show(run);
          context.process().mark(start.at(run.status().lastEvent()));
        },
        RunFollower::stopped);
  }

  /** Cancels the run. One that is running restores the last good state first, if asked to. */
  public Run cancel(boolean restore) {
    Run now = look();
    if (!restore || stopped(now)) {
      context.ask(runs -> now.open() && runs.leave(now.line()));
      return until(run -> {}, run -> !run.open());
    }
    context.ask(runs -> runs.cancel(now.line()));
    return until(
        new Progress(terminal, now.status().lastEvent())::show,
        run -> !run.open() || (stopped(run) && run.retreating()));
  }

  /** Waits silently until the run has parked or ended. */
  void await() {
    until(run -> {}, RunFollower::stopped);
  }

  private static boolean stopped(Run run) {
    return run.status().state() != Status.State.RUNNING;
  }

  private Run until(Consumer<Run> watcher, Predicate<Run> enough) {
    // Each poll costs the engine a query, and only a terminal needs more than one update a second.
    Duration pause = Duration.ofMillis(terminal.live() ? 400 : 1_000);
    CompletableFuture<?> ending = context.ask(runs -> runs.ending(start.workflowId()));
    while (true) {
      boolean expired = Parallel.ends(ending, pause);
      Run run = look();
      watcher.accept(run);
      if (enough.test(run)) {
        if (!run.open()) {
          SecretHandover handover = new SecretHandover(context.home(), run.cluster());
          context.tell(runs -> handover.clearUnless(() -> runs.busy(run.cluster())));
        }
        return run;
      }
      if (expired) {
        Parallel.sleep(Duration.ofMillis(100));
        ending = context.ask(runs -> runs.ending(start.workflowId()));
      }
    }
  }

  /**
   * Reports the run, and returns the exit code. The warnings were shown before the run began, so
   * they are only added to the JSON.
   */
  public int report(Run run, List<StoredProblem> warnings) {
    if (run.failure().isPresent() && !run.progress().causes().isEmpty()) {
      throw ProblemView.failure(run.progress().causes());
    }
    RunView view = context.lookup().view(run);
    Predicate<String> concludes = ModuleContents.whose(context.modules(), StepSpec::concludes);
    terminal.lines(view.ending(start.file(), concludes, terminal.verbose()));
    Map<String, Object> object = view.json();
    object.put(
        "warnings", Stream.concat(warnings.stream(), run.status().warnings().stream()).toList());
    terminal.object(object);
    return switch (run.status().state()) {
      case RUNNING -> 0;
      case DONE -> run.succeeded() ? 0 : ExitCode.FAILED;
      case PARKED -> ExitCode.PARKED;
      case CANCELLED, SUPERSEDED -> ExitCode.FAILED;
    };
  }

  Run look() {
    Run run = context.ask(runs -> runs.find(start.cluster(), start.workflowId(), start.run()));
    boolean replaced =
        !start.digest().isEmpty()
            && !run.status().digest().isEmpty()
            && !run.status().digest().equals(start.digest());
    return replaced ? run.superseded() : run;
  }
}
