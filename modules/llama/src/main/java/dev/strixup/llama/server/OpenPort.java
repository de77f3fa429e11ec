package dev.strixup.llama.server;

import dev.strixup.api.Step;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.steps.PortStep;
import org.osgi.service.component.annotations.Component;

/** The step {@code llama.port}. */
@Component(service = Step.class)
public final class OpenPort extends PortStep<LlamaSettings> {
  public OpenPort() {
    super(LlamaEngine.INSTANCE);
  }
}
