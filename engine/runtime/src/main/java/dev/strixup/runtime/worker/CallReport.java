package dev.strixup.runtime.worker;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.runtime.bundles.Revision;
import dev.strixup.runtime.nodes.Controller;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.HiddenFacts;
import dev.strixup.runtime.trust.Secrets;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.ssh.Connection;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Facts;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import dev.strixup.workflows.StoredFinding;
import dev.strixup.workflows.StoredProblem;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Gathers a call's outcome. All that goes into history passes through here, and is redacted. */
final class CallReport {
  private static final int LONGEST_TEXT = 4_000;

  private final Call call;
  private final String step;
  private final Signatures signatures;
  private final Secrets secrets;
  private final Set<StoredChange> made = new LinkedHashSet<>();
  private String bootId = "";
  private String bundle = "";
  private Duration nodeTime = Duration.ZERO;

  CallReport(Call call, String step, Signatures signatures, Secrets secrets) {
    this.secrets = secrets;
    this.call = call;
    this.step = step;
    this.signatures = signatures;
  }

  String step() {
    return step;
  }

  /** Returns the call's facts, with hidden values restored. */
  List<Facts> facts() {
    return new HiddenFacts(signatures).show(call.facts());
  }

  /** Notes the node's boot id, and returns whether the call was meant for that boot. */
  boolean inSameBoot(Connection node) {
    String expected = bootId.isEmpty() ? call.bootId() : bootId;
    bootId = node.bootId();
    return expected.isEmpty() || expected.equals(bootId);
  }

  void answeredBy(Revision revision) {
    bundle = revision.toString();
  }

  /** Adds to the time spent on the nodes. */
  void spent(Duration time) {
    nodeTime = nodeTime.plus(time);
  }

  void made(StoredChange change) {
    made.add(change);
  }

  Outcome up(Connection node) {
    bootId = node.bootId();
    return outcome(new StoredFinding.Up());
  }

  /** Asks for a reboot while the node still has the boot id that the run is to end. */
  Outcome ending(Manifest.Arguments arguments, Connection node) {
    if (!inSameBoot(node)) {
      return up(node);
    }
    return found(
        arguments.ends(call.nodeName(), bootId)
            ? Finding.needsReboot("as you asked")
            : Finding.satisfied());
  }

  Outcome needsOperator(Problem problem) {
    return outcome(new StoredFinding.NeedsOperator(stored(List.of(problem))));
  }

  Outcome needsOperator(StoredProblem problem) {
    return outcome(new StoredFinding.NeedsOperator(List.of(safe(problem))));
  }

  Outcome drift(List<StoredChange> changes) {
    return outcome(new StoredFinding.Drift(changes, List.of()));
  }

  Outcome satisfied(Finding.Satisfied satisfied, List<StoredProblem> warnings) {
    SortedMap<String, String> values = new TreeMap<>(satisfied.facts());
    values.replaceAll((name, value) -> new HiddenFacts(signatures).hide(value, secrets));
    String seal = signatures.facts(call.seal(), step, call.node(), values);
    return outcome(
        new StoredFinding.Satisfied(
            new Facts(step, call.node(), values, seal),
            warnings.stream().map(this::safe).toList(),
            satisfied.notes().stream().map(this::text).toList(),
            satisfied.tables().stream()
                .map(table -> Tables.stored(table, secrets::redact))
                .toList()));
  }

  Outcome found(Finding finding) {
    if (finding instanceof Finding.Satisfied satisfied) {
      return satisfied(satisfied, stored(satisfied.warnings()));
    }
    if (finding instanceof Finding.Drift drift) {
      return outcome(
          new StoredFinding.Drift(changes(drift), stored(drift.cause().stream().toList())));
    }
    if (finding instanceof Finding.Waiting waiting) {
      return outcome(new StoredFinding.Waiting(text(waiting.progress())));
    }
    if (finding instanceof Finding.NeedsReboot reboot) {
      return outcome(
          new StoredFinding.NeedsReboot(
              text(reboot.reason()),
              stored(reboot.warnings()),
              Controller.is(bootId),
              signatures.reboot(call.seal(), call.node(), bootId)));
    }
    return outcome(
        new StoredFinding.NeedsOperator(stored(((Finding.NeedsOperator) finding).problems())));
  }

  List<StoredChange> changes(Finding finding) {
    return finding instanceof Finding.Drift drift
        ? drift.changes().stream().map(this::stored).toList()
        : List.of();
  }

  StoredChange stored(Change change) {
    return new StoredChange(text(change.summary()), change.kind() == Change.Kind.PROOF);
  }

  private Outcome outcome(StoredFinding finding) {
    return new Outcome(bootId, bundle, List.copyOf(made), finding, nodeTime.toMillis());
  }

  private List<StoredProblem> stored(List<Problem> problems) {
    return problems.stream().map(p -> safe(StoredProblems.at(call.nodeName(), step, p))).toList();
  }

  private StoredProblem safe(StoredProblem raw) {
    return new StoredProblem(
        raw.node(), raw.step(), text(raw.problem()), text(raw.evidence()), text(raw.remedy()));
  }

  String text(String raw) {
    String safe = secrets.redact(raw);
    return safe.length() <= LONGEST_TEXT
        ? safe
        : safe.substring(0, LONGEST_TEXT / 4)
            + "\n...\n"
            + safe.substring(safe.length() - LONGEST_TEXT * 3 / 4);
  }
}
