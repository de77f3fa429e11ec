package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.FolderListing;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;

/** The model that the settings name, as far as the head knows it without the hub. */
public final class ServedModel {
  /** A fact about the head: the model's commit. It is given once the model is known and fits. */
  public static final String COMMIT = "vllm.commit";

  private ServedModel() {}

  public static ModelSource source(VllmSettings settings) {
    return new ModelSource(
        "vllm",
        settings.model(),
        settings.revision(),
        settings.hub(),
        settings.hfToken(),
        TransformersFormat.INSTANCE);
  }

  static Optional<ModelSource> draftSource(VllmSettings settings) {
    return settings
        .usedDraft()
        .map(
            draft ->
                new ModelSource(
                    "vllm",
                    draft,
                    settings.draftRevision().orElseThrow(),
                    settings.hub(),
                    settings.hfToken(),
                    TransformersFormat.INSTANCE,
                    true));
  }

  /** Returns the model that the step {@code vllm.model} resolved. */
  public static Model of(Inspection<VllmSettings> inspection) {
    return VllmEngine.INSTANCE.inputs(inspection).model();
  }

  /** Returns a folder in its current state, or a hub model as it was pinned. */
  static Optional<Model> known(Node head, VllmSettings settings, ModelSource source) {
    return source.isFolder()
        ? Optional.of(inFolder(head, settings, source))
        : ModelPins.read(head, source);
  }

  /**
   * Reads a model from a folder. Every step does this, so the side files are read only for a model
   * that they affect.
   */
  private static Model inFolder(Node head, VllmSettings settings, ModelSource source) {
    Model model = listed(head, source.on(head));
    boolean matter =
        new RemoteCode(model, settings).exists() || ModelTask.of(model, settings).pools();
    List<String> names = matter ? SideFiles.among(model.files()) : List.of();
    return model.withConfig(
        TransformersFormat.withSideFiles(head, model.id(), model.config(), names));
  }

  private static Model listed(Node head, ModelSource source) {
    FolderListing listing = FolderListing.of(head, source.id());
    List<ModelFile> files = source.choose(listing.files());
    return TransformersFormat.readConfig(head, source.id())
        .filter(config -> source.format().isWhole(files))
        .map(config -> new Model(source.id(), listing.fingerprint(files), files, config))
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        source.id() + " on the head does not hold a complete model",
                        "It has " + listing.files().size() + " readable file(s)",
                        "Name a folder with config.json and all its .safetensors files.")));
  }
}
