package dev.strixup.vllm;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import org.osgi.service.component.annotations.Component;

/** The other nodes get the model from the head, over the fabric, so the hub serves it once. */
@Component(service = Step.class)
public final class CopyWeights implements Step<VllmSettings> {
  private static final String SSH_CONFIG = "host.ssh-config";

  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.copy", VllmSettings.class)
        .on(Targets.WORKERS)
        .after("vllm.snapshot", "network")
        .needs(Model.COMMIT, Container.ADDRESS, SSH_CONFIG)
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    if (!Layout.of(inspection).includes(inspection.node())) {
      return Finding.satisfied();
    }
    Model model = Model.of(inspection);
    String source = inspection.fact(inspection.head(), Container.ADDRESS) + ":" + model.snapshot();
    return new Transfer(
            model, model.files(), "Copy " + model.id() + " from " + inspection.head().name())
        .pursue(
            inspection.node(),
            file -> source + "/" + file.name(),
            inspection.fact(SSH_CONFIG),
            () -> "",
            "Check the link and the free space, then resume. If a checksum fails, delete that file's blob on the head.");
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    return Transfer.removal(inspection.node(), depth);
  }
}
