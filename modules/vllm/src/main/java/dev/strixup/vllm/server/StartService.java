package dev.strixup.vllm.server;

import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Launch;
import dev.strixup.serving.steps.ServiceStep;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** The step {@code vllm.service}. */
@Component(service = Step.class)
public final class StartService extends ServiceStep<VllmSettings> {
  public StartService() {
    super(VllmEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<VllmSettings> declare(StepSpec.Builder<VllmSettings> spec) {
    return spec.after("vllm.snapshot", "vllm.copy", "ray")
        .needs(Container.STORED)
        .uses(RayClient.ADDRESS, RayClient.TOKEN, RayClient.SERVICE, RayClient.ENV)
        .uses(FetchVocabulary.FOLDER);
  }

  @Override
  protected Launch launch(Inspection<VllmSettings> inspection, Model model, NamedFiles files) {
    return new VllmService(inspection, model, files).launch();
  }
}
