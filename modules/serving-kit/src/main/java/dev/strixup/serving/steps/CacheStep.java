package dev.strixup.serving.steps;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.CacheChoice;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.UsedCaches;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;
import java.util.Optional;

/**
 * Chooses the cache in which each node keeps the model. It reports no problems, so that it cannot
 * hide those of other steps.
 */
public abstract class CacheStep<S extends ServerSettings> implements Step<S> {
  private final Engine<S> engine;

  protected CacheStep(Engine<S> engine) {
    this.engine = engine;
  }

  @Override
  public StepSpec<S> spec() {
    return engine.step("cache").preflight().gives(Container.CACHE).build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    return Finding.satisfied().fact(Container.CACHE, choose(inspection).folder());
  }

  private HubCache choose(Inspection<S> inspection) {
    Node node = inspection.node();
    // A container sees one cache, so a draft goes where its model is.
    Optional<ModelSource> held =
        engine.sources(inspection.settings()).stream()
            .filter(each -> node.index() < engine.holders(inspection, each).size())
            .findFirst();
    if (held.isEmpty()) {
      return UsedCaches.of(node).latest();
    }
    ModelSource source = held.get();
    return engine
        .inputs(inspection)
        .readableModel(source)
        .map(model -> CacheChoice.forModel(node, source, model))
        .orElseGet(() -> CacheChoice.forRevision(node, source));
  }
}
