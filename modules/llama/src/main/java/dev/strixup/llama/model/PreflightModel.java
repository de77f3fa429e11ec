package dev.strixup.llama.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.CacheOwners;
import dev.strixup.serving.CacheSpace;
import dev.strixup.serving.CachedFiles;
import dev.strixup.serving.ContextLimit;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.NodeMemory;
import dev.strixup.serving.steps.PreflightStep;
import dev.strixup.toolkit.Checklist;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks what can be known about the model before the first change: access, memory, disk and ports.
 */
@Component(service = Step.class)
public final class PreflightModel extends PreflightStep<LlamaSettings> {
  public PreflightModel() {
    super(LlamaEngine.INSTANCE);
  }

  @Override
  protected List<String> checks() {
    return List.of(ModelFit.MEMORY_CHECK, ModelFit.DISK_CHECK, ContextLimit.CHECK);
  }

  @Override
  protected List<Integer> ports(LlamaSettings settings, Node node) {
    return List.of(node.isHead() ? settings.names().supervisorPort() : settings.rpcPort());
  }

  /**
   * Trusts the cache only if a quantisation is named: the only cached one is not necessarily the
   * intended one.
   */
  @Override
  protected boolean trustsCache(ModelSource source) {
    return source.format() instanceof GgufFormat format && !format.quantisation().isEmpty();
  }

  // Waived checks are skipped here, so that only llama.model warns about them.
  @Override
  protected void check(
      Inspection<LlamaSettings> inspection, Model model, Optional<Model> known, Checklist checks) {
    if (!inspection.waived(ContextLimit.CHECK)) {
      ModelFit.context(model, inspection.settings())
          .ifPresent(problem -> checks.fail(ContextLimit.CHECK, problem));
    }
    Drafting.problem(model, inspection.settings()).ifPresent(checks::fail);
    if (!inspection.waived(ModelFit.MEMORY_CHECK)) {
      ModelFit.of(inspection, model, NodeMemory::installed, false)
          .problem()
          .ifPresent(problem -> checks.fail(ModelFit.MEMORY_CHECK, problem));
    }
    Node head = inspection.head();
    HubCache cache = HubCache.of(inspection, head);
    List<Model> lacking =
        ServedModel.fromHub(model).stream()
            .filter(each -> !CachedFiles.of(head, cache, each).hasAll(each.files()))
            .toList();
    lacking.stream()
        .flatMap(each -> CacheOwners.problems(head, cache, each.id()).stream())
        .distinct()
        .forEach(checks::fail);
    if (!inspection.waived(ModelFit.DISK_CHECK)) {
      new CacheSpace(head, cache, lacking)
          .problemWithImage(inspection)
          .ifPresent(problem -> checks.fail(ModelFit.DISK_CHECK, problem));
    }
  }
}
