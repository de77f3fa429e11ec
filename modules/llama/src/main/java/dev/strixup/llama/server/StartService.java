package dev.strixup.llama.server;

import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Launch;
import dev.strixup.serving.steps.ServiceStep;
import org.osgi.service.component.annotations.Component;

/** The step {@code llama.service}. */
@Component(service = Step.class)
public final class StartService extends ServiceStep<LlamaSettings> {
  public StartService() {
    super(LlamaEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<LlamaSettings> declare(StepSpec.Builder<LlamaSettings> spec) {
    return spec.after("llama.download")
        .needs(ReadProgram.WORKER, ReadProgram.OPTIONS)
        .uses(ServedModel.TENSOR_SPLIT);
  }

  @Override
  protected Launch launch(Inspection<LlamaSettings> inspection, Model model, NamedFiles files) {
    return new LlamaService(inspection, model, files).launch();
  }
}
