package dev.strixup.serving.steps;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerInputs;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.toolkit.Checklist;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Pins the model and its draft to commits, and checks that they fit the nodes as currently
 * configured.
 */
public abstract class ModelStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;

  protected ModelStep(Engine<S> engine) {
    this.engine = engine;
  }

  /** Adds the facts that the step gives, and the checks that {@link #check} may fail. */
  protected abstract StepSpec.Builder<S> declare(StepSpec.Builder<S> spec);

  /** Sizes the model, and gives {@link Engine#modelFact}. */
  protected abstract void check(
      Inspection<S> inspection, Model model, boolean pinned, Checklist checks);

  protected abstract Change pin(Inspection<S> inspection, ModelSource source, Model model);

  @Override
  public StepSpec<S> spec() {
    // The kernel arguments determine the GPU's memory.
    return declare(
            engine
                .step("model")
                .on(Targets.HEAD)
                .after("host.user", "kernel")
                .needs(Container.ACCELERATOR)
                .uses(Container.CACHE)
                .gives(engine.modelFact(), engine.allowanceFact()))
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    ServerInputs<S> inputs = engine.inputs(inspection);
    List<ModelSource> sources = engine.sources(inspection.settings());
    Map<ModelSource, Engine.Known> known = new HashMap<>();
    sources.forEach(source -> inputs.known(source).ifPresent(found -> known.put(source, found)));
    List<ModelSource> unpinned =
        sources.stream()
            .filter(source -> !known.containsKey(source) || !known.get(source).pinned())
            .toList();
    ModelSurvey survey =
        ModelSurvey.of(
            inspection,
            sources,
            source -> Optional.ofNullable(known.get(source)).map(Engine.Known::model));
    if (survey.waiting().isPresent()) {
      return survey.waiting().get();
    }
    Checklist checks = new Checklist(inspection);
    survey.problems().forEach(checks::fail);
    survey.model().ifPresent(model -> check(inspection, model, unpinned.isEmpty(), checks));
    Finding finding = checks.finding();
    if (unpinned.isEmpty() || finding instanceof Finding.NeedsOperator) {
      return finding;
    }
    Model model = survey.model().orElseThrow();
    return Finding.drift(
        unpinned.stream()
            .map(
                source ->
                    pin(inspection, source, source.isDraft() ? model.draft().orElseThrow() : model))
            .toList());
  }

  @Override
  public Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return ModelPins.removal(inspection.node(), depth);
  }
}
