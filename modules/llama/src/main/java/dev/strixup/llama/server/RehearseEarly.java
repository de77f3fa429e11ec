package dev.strixup.llama.server;

import dev.strixup.api.Step;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.steps.RehearsalStep;
import org.osgi.service.component.annotations.Component;

/** The step {@code llama.early-rehearsal}. */
@Component(service = Step.class)
public final class RehearseEarly extends RehearsalStep.Early<LlamaSettings> {
  public RehearseEarly() {
    super(new Rehearse());
  }
}
