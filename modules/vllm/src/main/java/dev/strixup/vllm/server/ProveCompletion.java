package dev.strixup.vllm.server;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.Transfer;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.serving.proof.ModelAnswer;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.serving.steps.ReadyStep;
import dev.strixup.toolkit.Checklist;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Proves that the model gives a sensible answer to a request that suits its task. */
@Component(service = Step.class)
public final class ProveCompletion extends ReadyStep<VllmSettings> {
  public ProveCompletion() {
    super(VllmEngine.INSTANCE, new VllmGauges());
  }

  @Override
  protected StepSpec.Builder<VllmSettings> declare(StepSpec.Builder<VllmSettings> spec) {
    return spec.uses(Container.ADDRESS, Transfer.SSH_CONFIG);
  }

  @Override
  protected KnownErrors knownErrors() {
    return VllmService.knownErrors();
  }

  @Override
  protected int nodesInUse(Inspection<VllmSettings> inspection) {
    return RankLayout.of(inspection).ranks();
  }

  @Override
  protected String layout(Inspection<VllmSettings> inspection) {
    return ", " + RankLayout.of(inspection).inWords();
  }

  @Override
  protected void describe(
      Inspection<VllmSettings> inspection,
      SupervisorReport report,
      ModelAnswer answer,
      Checklist checks) {
    allReduce(report).ifPresent(checks::note);
    if (answer.fields().getBoolean("chats")) {
      checks.note("The model also answered a chat request");
      VllmGauges.noTools(new ServerClient(inspection.settings().supervisor(), inspection.head()))
          .ifPresent(checks::note);
    } else if (answer.fields().has("chats")) {
      checks.note(VllmGauges.NO_CHAT);
    }
    rdmaUnproven(inspection, report, RankLayout.of(inspection)).ifPresent(checks::warn);
  }

  private static Optional<String> allReduce(SupervisorReport report) {
    return Optional.ofNullable(report.fields().getObject("allReduce"))
        .map(
            result ->
                "Before the model loaded, %d ranks all-reduced 4 MiB with %s%s in %s ms"
                    .formatted(
                        result.getInt("ranks"),
                        result.getString("backend"),
                        sawRdma(report) ? " over RDMA" : "",
                        result.get("millis")));
  }

  static boolean sawRdma(SupervisorReport report) {
    return report.fields().getBoolean("rdma");
  }

  private static Optional<Problem> rdmaUnproven(
      Inspection<VllmSettings> inspection, SupervisorReport report, RankLayout layout) {
    if (!Container.isRdma(inspection.fact(Container.TRANSPORT))
        || layout.members() == 1
        || sawRdma(report)) {
      return Optional.empty();
    }
    return Optional.of(
        Container.hasGpu(inspection)
            ? new Problem(
                "RCCL's log names neither RDMA nor TCP, so RDMA is unproven",
                "",
                "Look for NET/IB in `strixup logs`.")
            : new Problem(
                "The ranks communicate over TCP: vLLM's CPU backend has no RDMA",
                "",
                "RDMA needs toolbox.accelerator: rocm."));
  }
}
