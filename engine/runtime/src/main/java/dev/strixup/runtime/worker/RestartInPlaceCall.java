package dev.strixup.runtime.worker;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.StepIds;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveServer;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One attempt to restart one server's services. Returns empty until the server is up again. */
final class RestartInPlaceCall implements Supplier<Optional<Outcome>> {
  /**
   * How long a failed state is ignored, because a newly started supervisor has not reported yet.
   */
  private static final Duration TO_START = Duration.ofSeconds(30);

  private static final StoredChange RESTART = new StoredChange("Restart the server", false);

  private final ClusterAccess access;
  private final Call call;
  private final CallReport report;
  private final Heartbeat heartbeat;
  private final Bundles bundles;
  private final Optional<Scope> scope;
  private Optional<Instant> restarted = Optional.empty();

  RestartInPlaceCall(
      ClusterAccess access, Call call, CallReport report, Heartbeat heartbeat, Bundles bundles) {
    this.access = access;
    this.call = call;
    this.report = report;
    this.heartbeat = heartbeat;
    this.bundles = bundles;
    String kind = OneOff.RESTART_IN_PLACE.id();
    scope =
        access.cluster().scopes().stream()
            .filter(it -> StepIds.ofOneOff(kind, it).equals(report.step()))
            .findFirst();
  }

  @Override
  public Optional<Outcome> get() {
    if (call.verb() == Call.Verb.INSPECT) {
      return Optional.of(report.drift(List.of(RESTART)));
    }
    ClusterAccess view = scope.map(access::in).orElse(access);
    return bundles.withAll(
        modules -> proceed(view, LiveServer.of(new LiveState(view, modules)).orElseThrow()));
  }

  private Optional<Outcome> proceed(ClusterAccess view, LiveServer<?> server) {
    if (restarted.isEmpty()) {
      restart(view, server);
      report.made(RESTART);
      restarted = Optional.of(Instant.now());
    }
    ModelServer.State state = server.condition().state();
    if (state.isUsable()) {
      return Optional.of(report.found(Finding.satisfied()));
    }
    if (state == ModelServer.State.FAILED
        && Instant.now().isAfter(restarted.get().plus(TO_START))) {
      String name = scope.map(Scope::label).orElse("The server");
      return Optional.of(
          report.needsOperator(new Problem(name + " has not come back", "", HeadCalls.SEE)));
    }
    heartbeat.progress("Loading the model", -1);
    return Optional.empty();
  }

  private void restart(ClusterAccess view, LiveServer<?> server) {
    List<Change> changes = new ArrayList<>();
    for (int node = 0; node < server.condition().nodes(); node++) {
      changes.add(
          server
              .restartInPlace(node)
              .orElseThrow(
                  () ->
                      new StepFailure(
                          new Problem(
                              "This engine can restart only if every node is reachable", "", ""))));
    }
    NodeLock lock = new NodeLock(access, report.step());
    StepContext context = new StepContext(view);
    new ClientHold(
            access, bundles, heartbeat, report.step(), List.of(scope.map(Scope::number).orElse(0)))
        .making(
            changes,
            () -> {
              for (int node = 0; node < changes.size(); node++) {
                changes.get(node).action().apply(context.shell(node, lock));
              }
              return true;
            });
  }
}
