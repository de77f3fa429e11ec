package dev.strixup.vllm.model;

import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.CacheSpace;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.NodeMemory;
import dev.strixup.serving.steps.ModelStep;
import dev.strixup.toolkit.Checklist;
import dev.strixup.vllm.settings.VllmSettings;
import org.osgi.service.component.annotations.Component;

/** Pins the model to a commit, and checks it against the nodes' current memory and disk space. */
@Component(service = Step.class)
public final class CheckModel extends ModelStep<VllmSettings> {
  public CheckModel() {
    super(VllmEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<VllmSettings> declare(StepSpec.Builder<VllmSettings> spec) {
    return spec.checks(
        ModelFit.MEMORY_CHECK, ModelFit.DISK_CHECK, ContextLimit.CHECK, RemoteCode.CHECK);
  }

  @Override
  protected Change pin(Inspection<VllmSettings> inspection, ModelSource source, Model model) {
    return ModelPins.save(source, model);
  }

  @Override
  protected void check(
      Inspection<VllmSettings> inspection, Model model, boolean pinned, Checklist checks) {
    ModelFit.context(model, inspection.settings())
        .ifPresent(problem -> checks.fail(ContextLimit.CHECK, problem));
    ModelTask.of(model, inspection.settings()).problem().ifPresent(checks::fail);
    RankLayout layout = RankLayout.of(inspection);
    ModelFit fit = new ModelFit(model, inspection.settings(), layout);
    fit.heads().ifPresent(checks::fail);
    new Drafting(model, inspection.settings()).problem(layout).ifPresent(checks::fail);
    long least = Long.MAX_VALUE;
    for (Node node : layout.members(inspection)) {
      long memory = NodeMemory.of(node).available(Container.hasGpu(inspection));
      least = Math.min(least, memory);
      fit.memory(node, memory).ifPresent(problem -> checks.fail(ModelFit.MEMORY_CHECK, problem));
      new CacheSpace(node, HubCache.of(inspection, node), model.snapshots())
          .problem()
          .ifPresent(problem -> checks.fail(ModelFit.DISK_CHECK, problem));
    }
    // The preflight could not check the model if the head had no program for querying the hub.
    if (!pinned && !inspection.waived(RemoteCode.CHECK)) {
      Trust.refusal(inspection.settings(), model)
          .ifPresent(problem -> checks.fail(RemoteCode.CHECK, problem));
    }
    checks.fact(ServedModel.COMMIT, model.commit());
    if (Container.hasGpu(inspection)) {
      fit.allowance(least)
          .fact()
          .ifPresent(fact -> checks.fact(VllmEngine.INSTANCE.allowanceFact(), fact));
    }
  }
}
