package dev.strixup.vllm.server;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.Model;
import dev.strixup.serving.service.Rehearsal;
import dev.strixup.serving.steps.RehearsalStep;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.RemoteCode;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the image's vLLM accepts the command line and supports the model, before Ray or the
 * running server is stopped.
 */
@Component(service = Step.class)
public final class Rehearse extends RehearsalStep<VllmSettings> {
  /** The start of the error from rehearse.py for a model that needs remote code. */
  private static final String NEEDS_CODE = "Its auto_map";

  public Rehearse() {
    super(VllmEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<VllmSettings> order(StepSpec.Builder<VllmSettings> spec) {
    return spec.after("toolbox.proof", "gateway.settings").before("ray.head");
  }

  /**
   * Suggests the setting that allows remote code, if the rehearsal failed because the model needs
   * it.
   */
  @Override
  protected Finding explain(
      Inspection<VllmSettings> inspection, Rehearsal rehearsal, Finding finding) {
    if (finding instanceof Finding.Drift drift) {
      String why = drift.cause().map(Problem::evidence).orElse("");
      if (why.startsWith(NEEDS_CODE)) {
        return drift.because(new RemoteCode(rehearsal.model(), inspection.settings()).refusal(why));
      }
    }
    return finding;
  }

  @Override
  protected Rehearsal rehearsal(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    RankLayout layout = RankLayout.of(inspection);
    ServeCommand serve = ServeCommand.of(inspection, layout);
    Model model = serve.model();
    List<String> question =
        new ArrayList<>(
            List.of(
                "python3",
                "-c",
                Command.resource(Rehearse.class, "rehearse.py"),
                new RemoteCode(model, settings).question()));
    question.addAll(serve.words(0, "127.0.0.1"));
    return new Rehearsal(
        settings.names(),
        ServedModel.source(settings),
        model,
        // vLLM builds its argument parser only after it has detected the hardware.
        serve
            .files()
            .named()
            .rehearsedIn(
                Container.plain(inspection).withGpu(inspection).env(serve.variables(Map.of()))),
        layout.onRay() ? List.of("vllm", "python3", "ray") : List.of("vllm", "python3"),
        question,
        server ->
            server.endsWith(serve.words(0, server.address()))
                && server.command().containsAll(serve.files().named().options()));
  }
}
