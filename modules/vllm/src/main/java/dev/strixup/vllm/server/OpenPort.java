package dev.strixup.vllm.server;

import dev.strixup.api.Step;
import dev.strixup.serving.steps.PortStep;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The step {@code vllm.port}. */
@Component(service = Step.class)
public final class OpenPort extends PortStep<VllmSettings> {
  public OpenPort() {
    super(VllmEngine.INSTANCE);
  }
}
