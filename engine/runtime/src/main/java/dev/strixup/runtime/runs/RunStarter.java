package dev.strixup.runtime.runs;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.Lease;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The only way to start a run. It handles any other open run as {@link Conflicts} decides. */
public record RunStarter(
    Home home, ClusterAccess access, Map<String, ModuleContents> modules, Client client) {
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** What differs between a command and a watch. */
  public interface Client {
    /** Calls the engine. The function may be called more than once. */
    <T> T ask(Function<Runs, T> question);

    /** Reads the record and queries the engine again. */
    Situation look();

    void say(String line);

    void sleep(Duration time);
  }

  public Situation look() {
    return client.look();
  }

  /** Waits until a run of this kind can be started or joined, or else refuses it. */
  public Situation awaitTurn(RunKind wanted) {
    Optional<Lease> before = Optional.empty();
    for (boolean first = true; ; first = false) {
      Situation now = look();
      now.view().requireOwn();
      Conflicts.Action action = now.action(wanted);
      if (action != Conflicts.Action.WAIT && action != Conflicts.Action.REFUSE) {
        return now;
      }
      // The other computer may have been switched off, in which case its lease expires.
      Optional<Lease> lease = now.othersLease().filter(any -> now.running().isEmpty());
      boolean alive = lease.isEmpty() || before.filter(lease.get()::renewedSince).isPresent();
      if (action == Conflicts.Action.REFUSE && alive) {
        throw refusal(now);
      }
      if (first) {
        client.say(describe(now) + ". Waiting for it to end.");
      }
      before = lease;
      client.sleep(PAUSE);
    }
  }

  /**
   * Returns the run that a request of this kind only attaches to. An apply never qualifies, because
   * it must also send its cluster file.
   */
  public static Optional<Run> toFollow(RunKind wanted, Situation now) {
    return now.running()
        .filter(run -> now.action(wanted) == Conflicts.Action.JOIN && wanted != RunKind.APPLY)
        .filter(run -> run.line().earlier() || !run.status().digest().isEmpty());
  }

  public NextRun plan(Request request, Situation now) {
    return request.plan(new RunPlanner(now.view(), access, modules));
  }

  /** Reads the situation again after a prompt, which may have been open for hours. */
  public Situation lookAgain(RunKind wanted, Situation seen) {
    Situation now = awaitTurn(wanted);
    if (!wanted.followsTheFile()
        && toFollow(wanted, now).isEmpty()
        && !now.states().equals(seen.states())) {
      throw new CannotContinue(
          "Another run has since modified " + now.cluster() + ", so nothing was changed",
          "",
          "Run strixup " + wanted.command() + " again.");
    }
    return now;
  }

  /**
   * Starts the run, or submits its plan to the open run.
   *
   * @param planned the run as planned for {@code seen}
   * @param beforeStart called after the nodes have been read for the last time
   */
  public RunLine start(Request request, Situation seen, NextRun planned, Runnable beforeStart) {
    RunKind kind = request.kind();
    Situation now = seen;
    NextRun next = planned;
    while (true) {
      Optional<RunLine> run = toFollow(kind, now).map(Run::line);
      if (run.isEmpty() && makeWay(kind, now)) {
        beforeStart.run();
        run = launch(next, now);
      }
      if (run.isPresent()) {
        return run.get();
      }
      now = lookAgain(kind, seen);
      next = plan(request, now);
    }
  }

  /** Cancels a conflicting benchmark or run. Returns true if there was no run to cancel. */
  private boolean makeWay(RunKind wanted, Situation now) {
    if (now.measuring()
        && Conflicts.whileRunning(wanted, RunKind.BENCH) == Conflicts.Action.CANCEL) {
      client.ask(runs -> runs.benches(now.cluster()).cancel());
      client.say("Cancelled the benchmark.");
    }
    Optional<Run> other =
        now.own().filter(run -> run.open() && now.action(wanted) == Conflicts.Action.CANCEL);
    if (other.isPresent()) {
      RunLine line = other.get().line();
      client.ask(runs -> runs.leave(line));
      while (client.ask(runs -> runs.isOpen(line))) {
        client.sleep(Duration.ofMillis(100));
      }
      client.say("Cancelled the " + line.kind().word() + " that was open.");
    }
    return other.isEmpty();
  }

  private Optional<RunLine> launch(NextRun next, Situation now) {
    // A watch may have been set up under a former name.
    Stream.concat(
            Stream.of(new ClusterFolder(home, now.cluster())),
            ClusterFolder.all(home).stream()
                .filter(
                    folder ->
                        !folder.name().equals(now.cluster()) && folder.caches(now.view().record())))
        .forEach(now.view().known()::save);
    return client.ask(runs -> access.handover().deliverFor(() -> runs.launch(next, now)));
  }

  private static String describe(Situation now) {
    if (now.running().isEmpty() && now.othersLease().isEmpty()) {
      return "A benchmark is running on " + now.cluster();
    }
    String kind = now.latest().map(run -> run.kind().word()).orElse("apply");
    return "strixup %s is running on %s%s"
        .formatted(kind, now.cluster(), now.running().isEmpty() ? ", from another computer" : "");
  }

  private static CannotContinue refusal(Situation now) {
    return new CannotContinue(
        describe(now) + ", so nothing was changed",
        "",
        now.running()
            .map(
                run ->
                    "Wait for it to end (strixup %s shows its progress), or run strixup cancel."
                        .formatted(run.kind().command()))
            .orElse("Wait for it to end. Check on it with strixup status."));
  }
}
