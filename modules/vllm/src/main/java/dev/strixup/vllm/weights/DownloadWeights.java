package dev.strixup.vllm.weights;

import dev.strixup.api.Step;
import dev.strixup.serving.steps.DownloadStep;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The step {@code vllm.download}. */
@Component(service = Step.class)
public final class DownloadWeights extends DownloadStep<VllmSettings> {
  public DownloadWeights() {
    super(VllmEngine.INSTANCE);
  }
}
