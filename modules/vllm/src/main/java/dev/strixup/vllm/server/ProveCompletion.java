package dev.strixup.vllm.server;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.Transfer;
import dev.strixup.serving.WeightCheck;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.serving.service.CompletionProof;
import dev.strixup.serving.service.ModelAnswer;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Checklist;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The cluster serves: the model answers its own kind of request, and makes sense. */
@Component(service = Step.class)
public final class ProveCompletion implements Step<VllmSettings> {
  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.ready", VllmSettings.class)
        .on(Targets.HEAD)
        .after("vllm.service", "vllm.port")
        .needs(ServedModel.COMMIT, Container.ACCELERATOR, Container.TRANSPORT)
        .uses(Container.CACHE, Container.ADDRESS, Transfer.SSH_CONFIG)
        .needs(Container.IMAGE, Container.STORED)
        .checks(ModelAnswer.CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    return ContainerFailure.explain(
        inspection, RankLayout.of(inspection).members(inspection), () -> prove(inspection));
  }

  private static Finding prove(Inspection<VllmSettings> inspection) {
    List<Node> members = RankLayout.of(inspection).members(inspection);
    return new CompletionProof(
            VllmService.SUPERVISOR,
            "vLLM",
            members,
            KnownErrors::firstIn,
            () -> weights(inspection, members))
        .inspect((report, answer) -> describe(inspection, report, answer));
  }

  private static WeightCheck weights(Inspection<VllmSettings> inspection, List<Node> members) {
    return new WeightCheck(
        inspection,
        ServedModel.source(inspection.settings()),
        ServedModel.of(inspection),
        members,
        VllmService.UNIT);
  }

  private static Finding describe(
      Inspection<VllmSettings> inspection, SupervisorReport report, ModelAnswer answer) {
    RankLayout layout = RankLayout.of(inspection);
    Checklist checks = new Checklist(inspection);
    allReduce(report).ifPresent(checks::note);
    checks.note(
        "%s serves on %d of %d node(s), %s"
            .formatted(
                report.text("model"), layout.ranks(), inspection.nodes().size(), layout.inWords()));
    checks.note(inspection.settings().api().howToReach(inspection.head()));
    answer.report(checks, VllmService.benchmark(inspection.nodes())::glance);
    if (answer.fields().getBoolean("chats")) {
      checks.note("It has answered a chat too");
      VllmGauges.noTools(new ServerClient(VllmService.SUPERVISOR, inspection.head()))
          .ifPresent(checks::note);
    } else if (answer.fields().has("chats")) {
      checks.note(VllmGauges.NO_CHAT);
    } else if (!answer.isText()) {
      VllmService.SUPERVISOR.task(inspection.head()).note().ifPresent(checks::note);
    }
    rdmaUnproven(inspection, report, layout).ifPresent(checks::warn);
    return checks.finding();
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
                "The ranks talk over TCP: vLLM's CPU backend has no RDMA",
                "",
                "RDMA needs toolbox.accelerator: rocm."));
  }
}
