package dev.strixup.vllm.weights;

import dev.strixup.api.Step;
import dev.strixup.serving.steps.CacheStep;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The step {@code vllm.cache}. */
@Component(service = Step.class)
public final class ChooseCache extends CacheStep<VllmSettings> {
  public ChooseCache() {
    super(VllmEngine.INSTANCE);
  }
}
