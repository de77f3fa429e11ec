package dev.strixup.llama.server;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.llama.model.Allowance;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.model.ModelShape;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Rehearsal;
import dev.strixup.serving.service.ServerInputs;
import dev.strixup.serving.steps.RehearsalStep;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the image's llama.cpp accepts the command line and supports the model, before the
 * running server is stopped.
 */
@Component(service = Step.class)
public final class Rehearse extends RehearsalStep<LlamaSettings> {
  /** Every build supports this architecture, so using it checks only the arguments. */
  private static final String ANY_ARCHITECTURE = "llama";

  public Rehearse() {
    super(LlamaEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<LlamaSettings> order(StepSpec.Builder<LlamaSettings> spec) {
    return spec.after("llama.program");
  }

  @Override
  protected Rehearsal rehearsal(Inspection<LlamaSettings> inspection) {
    LlamaSettings settings = inspection.settings();
    ServedModel served = new ServedModel(settings);
    ServerInputs<LlamaSettings> inputs = LlamaEngine.INSTANCE.inputs(inspection);
    Model model = inputs.model();
    String script = Command.resource(Rehearse.class, "rehearse.sh");
    List<String> question = new ArrayList<>(List.of("bash", "-c", script, "rehearse.sh"));
    question.add(
        Stream.concat(Stream.of(model), model.draft().stream())
            .map(each -> new ModelShape(each.config()).architecture().orElse(ANY_ARCHITECTURE))
            .distinct()
            .collect(Collectors.joining(" ")));
    NamedFiles files = inputs.files();
    ServeCommand serve =
        new ServeCommand(
            settings,
            model,
            files,
            List.of(),
            Container.hasGpu(inspection),
            List.of(),
            "",
            Allowance.of(inspection));
    question.addAll(serve.rehearsed());
    return new Rehearsal(
        settings.names(),
        served.source(),
        model,
        files.rehearsedIn(Container.plain(inspection).withGpu(inspection).env(settings.env())),
        List.of("llama-server"),
        question,
        server ->
            server.model().equals(served.name())
                && server.endsWith(serve.flags())
                && Collections.indexOfSubList(server.command(), serve.speculation()) >= 0
                && server.command().containsAll(serve.draftFile())
                && server.command().containsAll(files.options()));
  }
}
