package dev.strixup.vllm;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * The head has the weights. They are fetched without the {@code hf} client, which is in the image
 * that is still being pulled, and which starts a file afresh after a cut.
 */
@Component(service = Step.class)
public final class DownloadWeights implements Step<VllmSettings> {
  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.download", VllmSettings.class)
        .on(Targets.HEAD)
        .needs(Model.COMMIT)
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    Model model = Model.of(inspection);
    Node head = inspection.node();
    if (inspection.settings().isFolder()) {
      return new Transfer(model, model.files(), "Take " + model.id() + " into the cache")
          .pursue(
              head,
              file -> model.id() + "/" + file.name(),
              "",
              () -> "",
              "Check that the folder can be read.");
    }
    Hub anonymous = new Hub(head, inspection.settings().hub(), "");
    List<ModelFile> weights = model.files().stream().filter(ModelFile::isWeights).toList();
    return new Transfer(model, weights, "Download " + model.id())
        .pursue(
            head,
            file -> anonymous.fileUrl(model.id(), model.commit(), file.name()),
            "",
            () -> Hub.of(inspection).token(),
            "Check the head's way to the hub and its free space, then resume.");
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    return Transfer.removal(inspection.node(), depth);
  }
}
