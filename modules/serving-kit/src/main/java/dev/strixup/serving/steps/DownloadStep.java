package dev.strixup.serving.steps;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.Transfer;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;

/**
 * Downloads the weights to the head. It does not use the {@code hf} client, because that is in the
 * image, which may still be downloading, and because it restarts an interrupted file from the
 * beginning.
 */
public abstract class DownloadStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;

  protected DownloadStep(Engine<S> engine) {
    this.engine = engine;
  }

  @Override
  public StepSpec<S> spec() {
    return engine
        .step("download")
        .on(Targets.HEAD)
        .oneAtATime()
        .needs(engine.modelFact())
        .uses(Container.CACHE)
        .may("Download the model's weights")
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    ServerNames names = inspection.settings().names();
    return Transfers.inTurn(
        engine,
        inspection,
        (source, model) ->
            source.isFolder()
                ? Transfer.takeIn(inspection, names, model)
                : Transfer.download(
                    inspection, names, source, model, source.format().weights(model.files())));
  }

  @Override
  public Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return Transfer.removal(inspection.settings().names(), inspection.node(), depth);
  }
}
