package dev.strixup.vllm.weights;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.CachedFiles;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.Transfer;
import dev.strixup.serving.steps.Transfers;
import dev.strixup.toolkit.Job;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** The head has the configuration and the tokenizer beside the weights. */
@Component(service = Step.class)
public final class CompleteSnapshot implements Step<VllmSettings> {
  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.snapshot", VllmSettings.class)
        .oneAtATime()
        .on(Targets.HEAD)
        .after("vllm.download")
        .needs(ServedModel.COMMIT)
        .uses(Container.CACHE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    return Transfers.inTurn(
        VllmEngine.INSTANCE, inspection, (source, model) -> complete(inspection, source, model));
  }

  private static Finding complete(
      Inspection<VllmSettings> inspection, ModelSource source, Model model) {
    Node head = inspection.node();
    HubCache cache = HubCache.of(inspection, head);
    CachedFiles held = CachedFiles.of(head, cache, model);

    List<ModelFile> small =
        model.files().stream().filter(file -> !source.format().isWeights(file)).toList();
    if (held.hasAll(small) || source.isFolder()) {
      return Finding.satisfied();
    }
    // People edit these files in place, and a download would overwrite their work.
    List<String> edited = small.stream().filter(held::hasOtherSize).map(ModelFile::name).toList();
    return edited.isEmpty()
        ? Transfer.download(inspection, inspection.settings().names(), source, model, small)
        : Finding.needsOperator(
            "Files of " + model.id() + " in the head's cache differ in size from those on the hub",
            String.join(", ", edited) + " in " + cache.snapshot(model),
            "Delete them and the blobs that they link to. To serve edited files, copy the folder"
                + " and name the copy as "
                + source.setting()
                + ".");
  }

  /** Earlier releases fetched these files in a job of their own, whose records are on the head. */
  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    return new Job("snapshot", Command.of("hf")).removal(inspection.node(), depth);
  }
}
