package dev.strixup.llama.model;

import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.CacheSpace;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.steps.ModelStep;
import dev.strixup.toolkit.Checklist;
import org.osgi.service.component.annotations.Component;

/**
 * Pins the model to a commit, checks that it fits the nodes in their current state, and reports how
 * many nodes it needs.
 */
@Component(service = Step.class)
public final class CheckModel extends ModelStep<LlamaSettings> {
  public CheckModel() {
    super(LlamaEngine.INSTANCE);
  }

  @Override
  protected StepSpec.Builder<LlamaSettings> declare(StepSpec.Builder<LlamaSettings> spec) {
    return spec.gives(ServedModel.TENSOR_SPLIT)
        .checks(ModelFit.MEMORY_CHECK, ModelFit.DISK_CHECK, ContextLimit.CHECK);
  }

  @Override
  protected Change pin(Inspection<LlamaSettings> inspection, ModelSource source, Model model) {
    LlamaSettings settings = inspection.settings();
    Change pin = new ServedModel(settings, source.isDraft()).pin(model);
    return source.isDraft()
        ? pin
        : pin.withDiff(pin.diff() + "\n+ " + fit(inspection, model).inWords(model, settings));
  }

  private static ModelFit fit(Inspection<LlamaSettings> inspection, Model model) {
    boolean gpu = Container.hasGpu(inspection);
    return ModelFit.of(inspection, model, memory -> memory.available(gpu), gpu);
  }

  @Override
  protected void check(
      Inspection<LlamaSettings> inspection, Model model, boolean pinned, Checklist checks) {
    ModelFit.context(model, inspection.settings())
        .ifPresent(problem -> checks.fail(ContextLimit.CHECK, problem));
    Drafting.problem(model, inspection.settings()).ifPresent(checks::fail);
    ModelFit fit = fit(inspection, model);
    fit.problem().ifPresent(problem -> checks.fail(ModelFit.MEMORY_CHECK, problem));
    int layers = new ModelShape(model.config()).layers();
    if (layers == 0) {
      checks.warn(
          new Problem(
              "The model's header gives no layer count, so the memory estimate covers"
                  + " only its weights",
              "",
              "If it does not load, lower llama.context or raise llama.nodes."));
    }
    new CacheSpace(
            inspection.head(),
            HubCache.of(inspection, inspection.head()),
            ServedModel.fromHub(model))
        .problem()
        .ifPresent(problem -> checks.fail(ModelFit.DISK_CHECK, problem));
    checks.note(fit.inWords(model, inspection.settings()));
    fit.allowance()
        .fact()
        .ifPresent(fact -> checks.fact(LlamaEngine.INSTANCE.allowanceFact(), fact));
    checks.fact(ServedModel.NODES, "" + fit.nodes());
    // llama.cpp does not count a head without a GPU as a device.
    if (Container.hasGpu(inspection)) {
      fit.tensorSplit(layers).ifPresent(shares -> checks.fact(ServedModel.TENSOR_SPLIT, shares));
    }
  }
}
