package dev.strixup.llama.weights;

import dev.strixup.api.Step;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.steps.CacheStep;
import org.osgi.service.component.annotations.Component;

/** The step {@code llama.cache}. */
@Component(service = Step.class)
public final class ChooseCache extends CacheStep<LlamaSettings> {
  public ChooseCache() {
    super(LlamaEngine.INSTANCE);
  }
}
