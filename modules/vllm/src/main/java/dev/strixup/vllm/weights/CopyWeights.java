package dev.strixup.vllm.weights;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.Transfer;
import dev.strixup.serving.steps.Transfers;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The other nodes get the model from the head, over the fabric, so the hub serves it once. */
@Component(service = Step.class)
public final class CopyWeights implements Step<VllmSettings> {
  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.copy", VllmSettings.class)
        .oneAtATime()
        .on(Targets.WORKERS)
        .after("vllm.snapshot", "network")
        .needs(ServedModel.COMMIT, Container.ADDRESS, Transfer.SSH_CONFIG)
        .uses(Container.CACHE)
        .may("Copy the weights to the other nodes")
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    return Transfers.inTurn(
        VllmEngine.INSTANCE,
        inspection,
        (source, model) -> Transfer.copy(inspection, inspection.settings().names(), model));
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    return Transfer.removal(inspection.settings().names(), inspection.node(), depth);
  }
}
