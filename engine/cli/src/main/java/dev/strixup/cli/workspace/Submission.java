package dev.strixup.cli.workspace;

import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Difference;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.runs.Conflicts;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Takes a command to its run: waits for its turn, shows what the run will do, asks, starts the run
 * and follows it. The constructor returns when it is the command's turn.
 */
public final class Submission {
  /**
   * What the user is shown before a run.
   *
   * @param reboots whether the run may reboot the node of that name
   * @param needsConsent false if it changes nothing that the user could object to
   */
  public record Preview(List<String> lines, Predicate<String> reboots, boolean needsConsent) {
    public static Preview of(List<String> lines) {
      return new Preview(lines, node -> false, true);
    }

    /** Lists the run's version changes, each prefixed with the label, and then its plan. */
    public static Preview ofMove(String label, NextRun next, PlanView plan, boolean mayReboot) {
      Stream<String> moves = next.moves().stream().map(move -> label + move);
      return new Preview(
          Stream.concat(moves, plan.text().stream()).toList(),
          node -> mayReboot || plan.reboots(node),
          true);
    }
  }

  private final CommandContext context;
  private final Terminal terminal;
  private final ClusterFile file;
  private final ClusterAccess access;
  private final RunKind kind;
  private final RunStarter starter;
  private final List<StoredProblem> warnings = new ArrayList<>();
  private Situation now;

  /** Waits for the command's turn. {@code access} reaches the nodes that the file names. */
  public Submission(CommandContext context, ClusterFile file, ClusterAccess access, RunKind kind) {
    this.context = context;
    this.file = file;
    this.access = access;
    this.kind = kind;
    terminal = context.terminal();
    starter = context.lookup().starter(access);
    now = starter.awaitTurn(kind);
  }

  /**
   * Creates a submission for a command that starts from a proven state. The file only says how to
   * reach the nodes.
   */
  public static Submission fromRecord(CommandContext context, ClusterFile file, RunKind kind) {
    ClusterAccess access = context.accessDespiteSettings(file);
    context.wakeEngine();
    new InteractiveLogin(access, context.terminal()).attempt();
    return new Submission(context, file, access, kind);
  }

  public Situation situation() {
    return now;
  }

  /** Reads the states from the nodes again, for use after the run. */
  public States statesNow() {
    return context.lookup().record(access).states();
  }

  /** If a run of this kind is already running, follows it and returns the exit code. */
  public Optional<Integer> join() {
    return RunStarter.toFollow(kind, now)
        .map(
            run -> {
              sayJoining(run);
              return new RunFollower(context, run, file.path()).follow(run.status().lastEvent());
            });
  }

  /** Waits until the run that {@link #join} would follow has ended. */
  public void outwait() {
    RunStarter.toFollow(kind, now)
        .ifPresent(run -> new RunFollower(context, run, file.path()).await());
    now = starter.awaitTurn(kind);
  }

  public Cluster lastGood() {
    return now.states()
        .lastGood()
        .orElseThrow(
            () ->
                context
                    .lookup()
                    .nothingKnown(
                        now.view(),
                        "The %s needs a proven state, and no run of %s has reached one"
                            .formatted(kind.word(), file.name()),
                        "Bring it up first: strixup apply " + file.path()));
  }

  /**
   * Returns access to a proven state, replanned with the current bundles, and logs in to each of
   * its nodes.
   */
  public ClusterAccess logIn(Supplier<Cluster> state) {
    ClusterAccess proven = accessTo(state);
    InteractiveLogin login = new InteractiveLogin(proven, terminal);
    login.require(login.attempt());
    return proven;
  }

  /** Like {@link #logIn}, but does not log in. */
  public ClusterAccess accessTo(Supplier<Cluster> state) {
    approve(List.of(state.get()));
    Cluster cluster = new RunPlanner(now.view(), access, context.modules()).replanned(state.get());
    ClusterAccess proven = access.to(cluster);
    new StoredCluster(cluster).secrets(context.modules()).forEach(proven::reveal);
    return proven;
  }

  /** Whether the file's settings are valid and differ from those of the last good state. */
  public boolean fileDiffers() {
    return !access.cluster().sections().isEmpty()
        && !new Difference(lastGood(), access.cluster()).none();
  }

  /**
   * Fails unless the cluster is proven and serving, which a run needs in order to compare and to
   * roll back.
   */
  public void requireSound(LiveState live) {
    if (!now.states().settled()) {
      throw new CannotContinue(
          live.access().cluster().name() + " is not in a proven state, so nothing was changed",
          "It was taken down, or its last run has not succeeded",
          "Bring it up first: strixup apply " + file.path());
    }
    if (!live.serving().orElse(true)) {
      throw new CannotContinue(
          live.access().cluster().name() + " is not serving, so nothing was changed",
          "",
          "strixup status says why, and strixup apply brings it up.");
    }
  }

  /** Shows the warnings now, and adds them to the JSON, whether or not a run follows. */
  public void warn(List<StoredProblem> more) {
    ProblemView.warnings(more).forEach(terminal::tell);
    warnings.addAll(more);
  }

  /** Reports that there is nothing to do, and returns the exit code. */
  public int current(String why) {
    terminal.line(why);
    terminal.object(
        new TreeMap<>(Map.of("name", file.name(), "outcome", "current", "warnings", warnings)));
    return 0;
  }

  /**
   * Shows the preview, asks for confirmation unless {@code yes} is set, starts the run and follows
   * it. Returns the exit code.
   */
  public int perform(
      Request request, Function<NextRun, Preview> preview, boolean yes, boolean detach) {
    if (kind != RunKind.PRUNE) {
      approve(
          now.states().lastApplied().stream().flatMap(last -> last.standing().stream()).toList());
      approve(now.states().lastGood().filter(good -> !kind.takesDown()).stream().toList());
    }
    while (true) {
      NextRun next = starter.plan(request, now);
      InteractiveLogin.toDropped(access.to(next.manifest()), terminal);
      if (!agreed(next, yes) && showAndAsk(next, preview.apply(next), yes)) {
        now = starter.lookAgain(kind, now);
        next = starter.plan(request, now);
      }
      RunLine line = starter.start(request, now, next, this::handOverLogin);
      RunFollower follower =
          new RunFollower(context, file, line, kind == RunKind.APPLY ? next.digest() : "");
      int shown =
          now.own()
              .filter(run -> run.id().equals(line.id()))
              .map(run -> run.status().lastEvent())
              .orElse(0);
      Run run = detach ? follower.look() : follower.showUntilStopped(shown);
      if (!lostTheRace(run)) {
        return follower.report(run, warnings);
      }
      now = starter.awaitTurn(kind);
    }
  }

  /**
   * Passes the logins to the run, with the environment variables of every state that it may need.
   */
  private void handOverLogin() {
    for (Cluster state : now.states().all()) {
      access
          .handover()
          .fromThisLogin(new StoredCluster(state).checked(context.modules()).secrets());
    }
    context.process().passOn(access);
  }

  /** Whether a run that another computer started at the same time acquired the lease first. */
  private boolean lostTheRace(Run run) {
    if (run.line().state() != Status.State.SUPERSEDED || !kind.followsTheFile()) {
      return false;
    }
    RecordView view = context.lookup().record(access);
    return view.lease().isPresent() && view.record().run(run.id()).isEmpty();
  }

  /**
   * Whether the user has already agreed to this plan: either an open run has the same plan, or the
   * user confirmed it before the worker handed the command back.
   */
  private boolean agreed(NextRun next, boolean yes) {
    Optional<Run> joined =
        (yes ? now.own().filter(Run::open) : now.running())
            .filter(run -> now.action(kind) == Conflicts.Action.JOIN)
            .filter(run -> run.status().digest().equals(next.digest()));
    joined.ifPresent(this::sayJoining);
    return joined.isPresent()
        || context.process().earlier().agreedTo().equals(Optional.of(next.digest()));
  }

  /** Shows the preview, and asks for confirmation if needed. Returns whether it asked. */
  private boolean showAndAsk(NextRun next, Preview preview, boolean yes) {
    OwnReboot ownReboot = new OwnReboot(context, access.to(next.manifest()), preview.reboots());
    preview.lines().forEach(terminal::tell);
    next.warning().ifPresent(terminal::note);
    Optional<Run> ended =
        now.own().filter(run -> now.action(kind) == Conflicts.Action.CANCEL && run.open());
    ended.ifPresent(
        run ->
            terminal.tell(
                "This ends the %s that is %s."
                    .formatted(run.kind().word(), Words.lower(run.status().state()))));
    ownReboot.announce();
    boolean asks = !yes && (preview.needsConsent() || ended.isPresent());
    if (asks) {
      terminal.confirm("Go ahead?");
    }
    ownReboot.prepare();
    context.process().agreed(next.digest());
    if (!preview.lines().isEmpty()) {
      terminal.line("");
    }
    return asks;
  }

  private void approve(List<Cluster> states) {
    if (new Approval(context, file).ask(now.view(), states)) {
      now = starter.awaitTurn(kind);
    }
  }

  private void sayJoining(Run run) {
    terminal.line(
        "Joining the %s that started at %s."
            .formatted(kind.word(), Words.date(run.status().startedAt())));
  }
}
