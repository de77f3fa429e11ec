package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.serving.CacheSpace;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.NodeMemory;
import dev.strixup.serving.steps.PreflightStep;
import dev.strixup.toolkit.Checklist;
import dev.strixup.vllm.settings.FlagFiles;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks what can be known about the model before the first change: access, remote code, attention
 * heads, memory, disk and ports.
 */
@Component(service = Step.class)
public final class PreflightModel extends PreflightStep<VllmSettings> {
  public PreflightModel() {
    super(VllmEngine.INSTANCE);
  }

  @Override
  protected List<String> checks() {
    return List.of(
        ModelFit.MEMORY_CHECK, ModelFit.DISK_CHECK, ContextLimit.CHECK, RemoteCode.CHECK);
  }

  @Override
  protected List<Integer> ports(VllmSettings settings, Node node) {
    return node.isHead()
        ? List.of(
            settings.names().supervisorPort(), settings.allReducePort(), settings.rendezvousPort())
        : List.of();
  }

  // Waived checks are skipped here, so that only vllm.model warns about them.
  @Override
  protected void check(
      Inspection<VllmSettings> inspection, Model model, Optional<Model> known, Checklist checks) {
    if (!inspection.waived(ContextLimit.CHECK)) {
      ModelFit.context(model, inspection.settings())
          .ifPresent(problem -> checks.fail(ContextLimit.CHECK, problem));
    }
    ModelTask.of(model, inspection.settings()).problem().ifPresent(checks::fail);
    RankLayout layout = RankLayout.of(inspection);
    if (layout.onRay() || layout.ranks() > 1) {
      new FlagFiles(VllmEngine.INSTANCE.inputs(inspection).files())
          .outOfReach()
          .ifPresent(problem -> checks.fail(FILES_CHECK, problem));
    }
    ModelFit fit = new ModelFit(model, inspection.settings(), layout);
    fit.heads().ifPresent(checks::fail);
    Drafting drafting = new Drafting(model, inspection.settings());
    drafting.problem(layout).ifPresent(checks::fail);
    for (Node node : layout.members(inspection)) {
      if (!inspection.waived(ModelFit.MEMORY_CHECK)) {
        fit.memory(node, NodeMemory.of(node).installed())
            .ifPresent(problem -> checks.fail(ModelFit.MEMORY_CHECK, problem));
      }
      if (!inspection.waived(ModelFit.DISK_CHECK)) {
        new CacheSpace(node, HubCache.of(inspection, node), model.snapshots())
            .problemWithImage(inspection)
            .ifPresent(problem -> checks.fail(ModelFit.DISK_CHECK, problem));
      }
    }
    if (!inspection.waived(RemoteCode.CHECK)) {
      Trust.refusal(inspection.settings(), known.orElse(model))
          .or(
              () ->
                  drafting
                      .wholeDraft()
                      .flatMap(draft -> Trust.refusal(inspection.settings(), draft)))
          .ifPresent(problem -> checks.fail(RemoteCode.CHECK, problem));
    }
  }
}
