package dev.strixup.runtime.worker;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Teardown;
import dev.strixup.runtime.watch.Harmless;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One attempt at a teardown. The workflow treats it as a step that reports drift while something is
 * left to remove. One call covers all nodes, because some of them are no longer in the plan.
 */
record TeardownCall(
    ClusterAccess access, Call call, CallReport report, Heartbeat heartbeat, Bundles bundles)
    implements Supplier<Optional<Outcome>> {

  @Override
  public Optional<Outcome> get() {
    try {
      return Optional.of(
          bundles.withAll(modules -> outcome(new Teardown(access, modules, report.step()))));
    } catch (Teardown.Failure failure) {
      return Optional.of(report.needsOperator(failure.problem()));
    }
  }

  private Outcome outcome(Teardown teardown) {
    List<Teardown.Part> parts = new ArrayList<>();
    if (call.verb() == Call.Verb.INSPECT) {
      parts.addAll(teardown.preview());
      List<StoredChange> due = parts.stream().flatMap(part -> changes(part).stream()).toList();
      if (!due.isEmpty()) {
        return report.drift(due);
      }
    } else {
      Harmless.requireForChange(access, bundles);
      List<Change> due =
          teardown.preview().stream().flatMap(part -> part.changes().stream()).toList();
      parts.addAll(
          new ClientHold(access, bundles, heartbeat, report.step(), teardown.servers())
              .making(due, () -> perform(teardown)));
    }
    return report.satisfied(Finding.satisfied().table(Teardown.left(parts)), teardown.warnings());
  }

  private List<Teardown.Part> perform(Teardown teardown) {
    List<Teardown.Part> parts = new ArrayList<>();
    teardown.perform(
        part -> {
          parts.add(part);
          changes(part).forEach(report::made);
          if (!part.changes().isEmpty()) {
            heartbeat.progress("Done with " + part.step() + " on " + part.node(), -1);
          }
          heartbeat.sleep(Duration.ZERO);
        });
    return parts;
  }

  private List<StoredChange> changes(Teardown.Part part) {
    return part.changes().stream()
        .map(Change::summary)
        .map(what -> new StoredChange(report.text(what), false, part.node(), part.step()))
        .toList();
  }
}
