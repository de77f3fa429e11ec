package dev.strixup.serving.steps;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Scope;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.WeightCheck;
import dev.strixup.serving.bench.ServerBenchmark;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.proof.CompletionProof;
import dev.strixup.serving.proof.ModelAnswer;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Checklist;
import java.util.List;
import java.util.Optional;

/**
 * Checks that the cluster serves: the model gives a sensible answer to a request that suits its
 * task.
 */
public abstract class ReadyStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;
  private final Gauges gauges;

  protected ReadyStep(Engine<S> engine, Gauges gauges) {
    this.engine = engine;
    this.gauges = gauges;
  }

  /** Adds the facts and the checks that {@link #describe} and the repair of weights use. */
  protected abstract StepSpec.Builder<S> declare(StepSpec.Builder<S> spec);

  /** The log phrases whose cause is known. */
  protected abstract KnownErrors knownErrors();

  /** Adds the engine's own notes and checks for a server that has answered. */
  protected abstract void describe(
      Inspection<S> inspection, SupervisorReport report, ModelAnswer answer, Checklist checks);

  /**
   * Describes how the model is spread over the nodes. The text is appended to "serves on N of M
   * node(s)".
   */
  protected String layout(Inspection<S> inspection) {
    return "";
  }

  /** How many nodes hold a part of the model. */
  protected int nodesInUse(Inspection<S> inspection) {
    return engine.members(inspection).size();
  }

  @Override
  public StepSpec<S> spec() {
    return declare(
            engine
                .step("ready")
                .on(Targets.HEAD)
                .after(engine.id("service"), "gateway.service")
                .before("gateway.ready")
                .needs(engine.modelFact(), Container.ACCELERATOR, Container.TRANSPORT)
                .needs(Container.IMAGE, Container.STORED)
                .uses(Container.CACHE)
                .checks(Supervisor.ANSWER_CHECK))
        .concludes()
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    List<Node> members = engine.members(inspection);
    CompletionProof proof =
        new CompletionProof(
            inspection.settings().supervisor(),
            engine.title(),
            members,
            knownErrors(),
            isOnly(inspection) || inspection.repairing(),
            failed -> checkWeights(inspection, engine.sources(inspection.settings()), failed));
    Finding finding =
        ContainerFailure.explain(
            inspection,
            members,
            () -> proof.inspect((report, answer) -> judge(inspection, report, answer)));
    // Every fix of a failed server ends with a restart.
    return finding instanceof Finding.Drift
        ? engine.inputs(inspection).refusalToStart().orElse(finding)
        : finding;
  }

  /**
   * Whether this is the cluster's only model. With several models the step sends no new request, so
   * that a run does not disturb those that it does not change.
   */
  private boolean isOnly(Inspection<S> inspection) {
    return inspection.settings().scope().isEmpty();
  }

  /** Checks the draft's files only after the model's are known to be intact. */
  private Finding checkWeights(
      Inspection<S> inspection, List<ModelSource> sources, Finding failed) {
    if (sources.isEmpty()) {
      return failed;
    }
    ModelSource source = sources.get(0);
    return new WeightCheck(
            inspection,
            source,
            engine.inputs(inspection).model(source),
            engine.holders(inspection, source),
            inspection.settings().names())
        .afterFailure(
            failed, sound -> checkWeights(inspection, sources.subList(1, sources.size()), sound));
  }

  private Finding judge(Inspection<S> inspection, SupervisorReport report, ModelAnswer answer) {
    Checklist checks = new Checklist(inspection);
    Optional<Scope> scope = inspection.settings().scope();
    if (scope.isPresent()) {
      return judgeOneOfSeveral(inspection, scope.get(), report, answer);
    }
    checks.note(
        "%s serves on %d of %d node(s)%s"
            .formatted(
                report.text("model"),
                nodesInUse(inspection),
                inspection.nodes().size(),
                layout(inspection)));
    if (!answer.isText()) {
      inspection.settings().supervisor().task(inspection.head()).note().ifPresent(checks::note);
    }
    answer.report(
        checks,
        new ServerBenchmark(inspection.settings().supervisor(), inspection, gauges)::glance);
    describe(inspection, report, answer, checks);
    return onceOpen(checks.finding(), report);
  }

  private Finding judgeOneOfSeveral(
      Inspection<S> inspection, Scope scope, SupervisorReport report, ModelAnswer answer) {
    Checklist checks = new Checklist(inspection);
    answer.check(checks);
    if (!scope.onDemand()) {
      describe(inspection, report, answer, checks);
    }
    if (!(checks.finding() instanceof Finding.Satisfied proven)) {
      return checks.finding();
    }
    String note =
        "%s (%s) is proven on %s%s"
            .formatted(
                scope.label(),
                report.text("model"),
                String.join(", ", scope.nodes()),
                scope.onDemand() ? ", and loads on demand" : "");
    Finding finding =
        new Finding.Satisfied(proven.facts(), proven.warnings(), List.of(note), List.of());
    return scope.onDemand() ? finding : onceOpen(finding, report);
  }

  private static Finding onceOpen(Finding finding, SupervisorReport report) {
    return finding instanceof Finding.Satisfied && !report.open()
        ? Finding.waiting("Waiting for the supervisor to check the answers again")
        : finding;
  }
}
