package dev.strixup.serving.steps;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.Launch;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import java.util.List;

/** Each node that serves runs the service. The old model serves until the new one has arrived. */
public abstract class ServiceStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;

  protected ServiceStep(Engine<S> engine) {
    this.engine = engine;
  }

  /** Adds the steps and the facts that {@link #launch} depends on. */
  protected abstract StepSpec.Builder<S> declare(StepSpec.Builder<S> spec);

  protected abstract Launch launch(Inspection<S> inspection, Model model, NamedFiles files);

  @Override
  public StepSpec<S> spec() {
    return declare(
            engine
                .step("service")
                .displaces()
                .after("toolbox.proof", "network", "gateway.settings")
                // A server of strixup 0.1.0 holds the API's port until this step has replaced it.
                .before("gateway.service")
                .checks(Supervisor.ANSWER_CHECK)
                .needs(engine.modelFact(), Container.IMAGE, Container.ACCELERATOR)
                .needs(Container.ADDRESS, Container.TRANSPORT)
                .uses(Container.CACHE, engine.allowanceFact()))
        .may("Start or restart the model server, and start it at every boot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    if (inspection.node().index() >= engine.members(inspection).size()) {
      List<Change> stop = removal(inspection, Removal.Depth.STOP).changes();
      return stop.isEmpty() ? Finding.satisfied() : Finding.drift(stop);
    }
    Finding finding =
        inspection
            .settings()
            .supervisor()
            .inspect(engine, inspection, (model, files) -> launch(inspection, model, files));
    // The start of any node's service makes the head load the model again.
    if (finding instanceof Finding.Drift drift
        && drift.changes().stream().anyMatch(inspection.settings().names().unit()::isStartedBy)) {
      return engine.inputs(inspection).refusalToStart().orElse(finding);
    }
    if (finding instanceof Finding.Satisfied satisfied && inspection.node().isHead()) {
      for (Problem change : engine.inputs(inspection).notApplied()) {
        satisfied = satisfied.warning(change);
      }
      return satisfied;
    }
    return finding;
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<S> inspection, Removal.Depth depth) {
    return inspection.settings().names().filter().removalWithService(inspection.node(), depth);
  }
}
