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

/** All that can be known of the model before the first change: access, memory, disk and ports. */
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

  /** That the cache holds only one quantisation does not show that it is the one that is meant. */
  @Override
  protected boolean trustsCache(ModelSource source) {
    return source.format() instanceof GgufFormat format && !format.quantisation().isEmpty();
  }

  // Of a waived check, llama.model gives the one warning.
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
