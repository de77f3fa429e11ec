package dev.strixup.runtime.worker;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.watch.Harmless;
import dev.strixup.ssh.Connection;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One attempt at a call to a step. Returns empty while the call should keep waiting. */
final class StepCall implements Supplier<Optional<Outcome>> {
  /** A boot that takes longer is stuck on some unit, and no longer explains a step's failure. */
  private static final Duration LONGEST_BOOT = Duration.ofMinutes(2);

  private static final Command SYSTEM_STATE = Command.of("systemctl", "is-system-running");

  private final ClusterAccess access;
  private final Call call;
  private final CallReport report;
  private final Heartbeat heartbeat;
  private final Bundles bundles;
  private boolean repeated;
  private Instant unsteadySince = Instant.MAX;

  StepCall(
      ClusterAccess access,
      Call call,
      CallReport report,
      Heartbeat heartbeat,
      Bundles bundles,
      boolean repeated) {
    this.access = access;
    this.call = call;
    this.report = report;
    this.heartbeat = heartbeat;
    this.bundles = bundles;
    this.repeated = repeated;
  }

  @Override
  public Optional<Outcome> get() {
    StepContext context = new StepContext(access).forStep(report.step());
    Connection node = context.connection(call.node());
    if (!report.inSameBoot(node)) {
      return Optional.of(report.up(node));
    }
    NodeLock lock = new NodeLock(access, report.step() + "." + call.node());
    Finding finding =
        LeasedStep.ask(
            bundles,
            access.cluster(),
            report,
            step ->
                call.verb() == Call.Verb.APPLY
                    ? apply(step, context, lock)
                    : context.inspect(step, call.node(), report.facts()));
    if (finding instanceof Finding.NeedsOperator
        || (finding instanceof Finding.Drift && call.verb() != Call.Verb.INSPECT)) {
      requireSteady(context, finding instanceof Finding.NeedsOperator);
    }
    if (finding instanceof Finding.Waiting waiting && call.verb() == Call.Verb.AWAIT) {
      heartbeat.progress(waiting.progress(), waiting.fraction().orElse(-1), waiting.totalBytes());
      return Optional.empty();
    }
    report.spent(context.busy());
    boolean didNotTake =
        call.verb() == Call.Verb.AWAIT || report.changes(finding).equals(call.changes());
    return Optional.of(report.found(FullNodeDisk.explain(finding, didNotTake, node)));
  }

  /** A change is code, which no history can hold; so the step is asked for its changes again. */
  private Finding apply(Step<?> step, StepContext context, NodeLock lock) {
    lock.claim(context.connection(call.node()));
    heartbeat.progress("", -1);
    Finding finding = context.inspect(step, call.node(), report.facts());
    List<StoredChange> due = report.changes(finding);
    if (repeated) {
      // An earlier attempt made these changes, but could not report them.
      call.changes().stream().filter(change -> !due.contains(change)).forEach(report::made);
    }
    repeated = true;
    if (!(finding instanceof Finding.Drift drift) || !call.changes().containsAll(due)) {
      return finding;
    }
    if (Harmless.interrupts(step.spec(), finding)) {
      Harmless.requireForChange(access.forStep(report.step()), bundles);
    }
    boolean finished =
        new ClientHold(access, bundles, heartbeat, report.step() + "." + call.node(), affected())
            .making(drift.changes(), () -> make(drift.changes(), context.shell(call.node(), lock)));
    return finished ? context.inspect(step, call.node(), report.facts()) : finding;
  }

  private List<Integer> affected() {
    return access
        .cluster()
        .scopeOf(report.step())
        .map(server -> List.of(server.number()))
        .orElseGet(() -> ClientHold.serversOn(access.cluster(), call.node()));
  }

  /** Returns false if the call was cancelled before the last change. */
  private boolean make(List<Change> changes, Shell shell) {
    for (Change change : changes) {
      if (heartbeat.calledOff()) {
        return false;
      }
      change.action().apply(shell);
      report.made(report.stored(change));
    }
    return true;
  }

  /**
   * Throws {@link ConnectionLost} if a node is shutting down or booting. Commands fail in odd ways
   * then, which must not park the run.
   */
  private void requireSteady(StepContext context, boolean alsoStarting) {
    for (int node : context.touched()) {
      String state = context.connection(node).run(SYSTEM_STATE).text();
      boolean starting = alsoStarting && (state.equals("starting") || state.equals("initializing"));
      if (state.equals("stopping") || starting) {
        unsteadySince = Collections.min(List.of(unsteadySince, Instant.now()));
        if (!starting || Instant.now().minus(LONGEST_BOOT).isBefore(unsteadySince)) {
          throw new ConnectionLost(access.cluster().nodeNames().get(node) + " is " + state);
        }
      }
    }
  }
}
