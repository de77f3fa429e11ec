package dev.strixup.serving.steps;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.Rehearsal;
import dev.strixup.serving.service.ServerSettings;
import java.util.function.BiFunction;

/**
 * Checks that the image accepts the command line and supports the model. An engine checks at two
 * points: before the download, if the head has the image by then, and before the running server
 * stops.
 */
public abstract class RehearsalStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;

  protected RehearsalStep(Engine<S> engine) {
    this.engine = engine;
  }

  protected abstract Rehearsal rehearsal(Inspection<S> inspection);

  /** Adds the step's order relative to the engine's own steps. */
  protected abstract StepSpec.Builder<S> order(StepSpec.Builder<S> spec);

  /** Lets the engine reword a refusal. */
  protected Finding explain(Inspection<S> inspection, Rehearsal rehearsal, Finding finding) {
    return finding;
  }

  @Override
  public StepSpec<S> spec() {
    return order(step("rehearsal").after(engine.id("early-rehearsal")))
        .before(engine.id("service"))
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    return ask(inspection, Rehearsal::beforeOutage);
  }

  @Override
  public Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return Rehearsal.removal(inspection.settings().names(), inspection.node(), depth);
  }

  private StepSpec.Builder<S> step(String name) {
    return engine
        .step(name)
        .on(Targets.HEAD)
        .needs(engine.modelFact(), Container.IMAGE, Container.ACCELERATOR)
        .uses(Container.CACHE, engine.allowanceFact())
        .checks(Rehearsal.CHECK);
  }

  private Finding ask(
      Inspection<S> inspection, BiFunction<Rehearsal, Inspection<S>, Finding> when) {
    // A repair starts only what has been applied, and so has been rehearsed.
    if (inspection.repairing()) {
      return Finding.satisfied();
    }
    Rehearsal rehearsal = rehearsal(inspection);
    return explain(inspection, rehearsal, when.apply(rehearsal, inspection));
  }

  /** Runs the same rehearsal before the download. */
  public abstract static class Early<S extends ServerSettings> implements Step<S> {
    private final RehearsalStep<S> later;

    protected Early(RehearsalStep<S> later) {
      this.later = later;
    }

    @Override
    public StepSpec<S> spec() {
      return later.step("early-rehearsal").before(later.engine.id("download")).build();
    }

    @Override
    public Finding inspect(Inspection<S> inspection) {
      return later.ask(inspection, Rehearsal::beforeDownload);
    }
  }
}
