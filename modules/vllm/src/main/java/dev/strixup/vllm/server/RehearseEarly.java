package dev.strixup.vllm.server;

import dev.strixup.api.Step;
import dev.strixup.serving.steps.RehearsalStep;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The step {@code vllm.early-rehearsal}. */
@Component(service = Step.class)
public final class RehearseEarly extends RehearsalStep.Early<VllmSettings> {
  public RehearseEarly() {
    super(new Rehearse());
  }
}
