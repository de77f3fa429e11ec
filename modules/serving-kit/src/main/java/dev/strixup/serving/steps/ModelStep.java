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
import dev.strixup.serving.ModelAccess;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.toolkit.Checklist;
import java.util.Optional;

/** The model is pinned to a commit, and fits the nodes as they now are. */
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

  protected abstract Change pin(Inspection<S> inspection, Model model);

  @Override
  public StepSpec<S> spec() {
    // The GPU's memory is what the kernel's arguments make it.
    return declare(
            engine
                .step("model")
                .on(Targets.HEAD)
                .after("host.user", "kernel")
                .needs(Container.ACCELERATOR)
                .uses(Container.CACHE)
                .gives(engine.modelFact()))
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    Optional<Engine.Known> known = engine.inputs(inspection).known();
    boolean pinned = known.filter(Engine.Known::pinned).isPresent();
    ModelAccess access =
        ModelAccess.of(
            inspection, engine.source(inspection.settings()), known.map(Engine.Known::model));
    if (access.waiting().isPresent()) {
      return access.waiting().get();
    }
    Checklist checks = new Checklist(inspection);
    access.problems().forEach(checks::fail);
    access.model().ifPresent(model -> check(inspection, model, pinned, checks));
    Finding finding = checks.finding();
    return pinned || finding instanceof Finding.NeedsOperator
        ? finding
        : Finding.drift(pin(inspection, access.model().orElseThrow()));
  }

  @Override
  public Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return ModelPins.removal(inspection.node(), depth);
  }
}
