package dev.strixup.llama.server;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Table;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.serving.proof.ModelAnswer;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.serving.steps.ReadyStep;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Json;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Proves that the model answers correctly and that every node in use holds layers. Reports the
 * transport to each worker.
 */
@Component(service = Step.class)
public final class ProveAnswer extends ReadyStep<LlamaSettings> {
  private static final String PLACEMENT_CHECK = "placement";

  public ProveAnswer() {
    super(LlamaEngine.INSTANCE, new LlamaGauges());
  }

  @Override
  protected StepSpec.Builder<LlamaSettings> declare(StepSpec.Builder<LlamaSettings> spec) {
    return spec.needs(Container.ADDRESS, ReadProgram.OPTIONS).checks(PLACEMENT_CHECK);
  }

  @Override
  protected KnownErrors knownErrors() {
    return LlamaService.knownErrors();
  }

  @Override
  protected void describe(
      Inspection<LlamaSettings> inspection,
      SupervisorReport report,
      ModelAnswer answer,
      Checklist checks) {
    // Notes are not shown when the cluster has several models.
    if (answer.isText() && inspection.settings().scope().isEmpty()) {
      new LlamaGauges()
          .limits(new ServerClient(inspection.settings().supervisor(), inspection.head()))
          .forEach(checks::note);
    }
    checkPlacement(inspection, report, checks);
    checkTransport(inspection, report, checks);
  }

  private static void checkPlacement(
      Inspection<LlamaSettings> inspection, SupervisorReport report, Checklist checks) {
    String log = String.join("\n", Json.list(report.fields(), "placement", String.class));
    Placement placement = Placement.of(log);
    if (!placement.isKnown()) {
      checks.fail(
          PLACEMENT_CHECK,
          new Problem(
              "llama.cpp's log does not say where the layers are",
              "",
              "Look for the model's buffers in `strixup logs --lines 500`."));
      return;
    }
    Table table =
        Table.of(
            "placement",
            "Where the weights are",
            Table.text("node", "Node"),
            Table.number("mebibytes", "MiB"),
            Table.text("transport", "Reached by"));
    for (Node node : ServedModel.members(inspection)) {
      double held =
          node.isHead()
              ? placement.onHead(Container.hasGpu(inspection))
              : placement.onWorker(
                  ServeCommand.endpoint(
                      inspection.settings(), inspection.fact(node, Container.ADDRESS)));
      String transport = overRdma(report, node) ? "RDMA" : "TCP";
      table = table.row(node.name(), "" + Math.round(held), node.isHead() ? "" : transport);
      if (held == 0) {
        checks.fail(
            PLACEMENT_CHECK,
            new Problem(
                "No layer of the model is on " + node.name(),
                log,
                "Remove any flag that places layers, or lower llama.nodes. Some builds"
                    + " ignore the head's GPU when there are workers: try another"
                    + " toolbox.image."));
      }
    }
    checks.table(table);
  }

  private static void checkTransport(
      Inspection<LlamaSettings> inspection, SupervisorReport report, Checklist checks) {
    List<String> overTcp =
        ServedModel.members(inspection).stream()
            .filter(node -> !node.isHead() && !overRdma(report, node))
            .map(Node::name)
            .toList();
    if (Container.isRdma(inspection.fact(Container.TRANSPORT)) && !overTcp.isEmpty()) {
      checks.warn(
          new Problem(
              "The link has RDMA, but llama.cpp fell back to TCP for " + String.join(", ", overTcp),
              "No \"RDMA activated\" in `strixup logs --node " + overTcp.get(0) + "`",
              "The server still works, but is a little slower. llama.cpp's RDMA needs"
                  + " RoCE, an image built with libibverbs, and a card that supports 256"
                  + " bytes of inline data."));
    }
  }

  private static boolean overRdma(SupervisorReport report, Node worker) {
    return Json.list(report.fields(), "overRdma", String.class).contains(worker.name());
  }
}
