package dev.strixup.llama.weights;

import dev.strixup.api.Step;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.steps.DownloadStep;
import org.osgi.service.component.annotations.Component;

/** The step {@code llama.download}. */
@Component(service = Step.class)
public final class DownloadWeights extends DownloadStep<LlamaSettings> {
  public DownloadWeights() {
    super(LlamaEngine.INSTANCE);
  }
}
