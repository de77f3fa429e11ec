package dev.strixup.vllm.weights;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.serving.CacheOwners;
import dev.strixup.serving.CachedFiles;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.ModelSource;
import dev.strixup.toolkit.Ownership;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** Checks that the user can write to the folders for the weights and the server's caches. */
@Component(service = Step.class)
public final class CheckFolders implements Step<VllmSettings> {
  private static final String[] WRITTEN = {
    ".cache/vllm",
    ".cache/vllm/modelinfos",
    ".cache/vllm/strixup-kernels",
    ".cache/vllm/torch_compile_cache",
    ".cache/triton"
  };

  // Earlier releases kept AITER's kernels in the last of these.
  private static final List<String> KERNELS = List.of(".cache/vllm", ".cache/triton", ".aiter");

  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.folders", VllmSettings.class)
        .preflight()
        .needs(Container.CACHE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    Node node = inspection.node();
    HubCache cache = HubCache.of(inspection, node);
    List<Problem> problems = new ArrayList<>();
    // A cache that is only read may belong to any user.
    for (ModelSource source : VllmEngine.INSTANCE.sources(inspection.settings())) {
      if (!isOnlyRead(inspection, cache, source)) {
        problems.addAll(CacheOwners.problems(node, cache, source.id()));
      }
    }
    problems.addAll(Ownership.problem(node, WRITTEN));
    return problems.isEmpty()
        ? Finding.satisfied()
        : new Finding.NeedsOperator(problems.stream().distinct().toList());
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    Removal nothing = Removal.of(List.of());
    if (depth == Removal.Depth.STOP) {
      return nothing;
    }
    String kept =
        KERNELS.stream()
            .filter(folder -> inspection.node().probe(Command.of("test", "-e", folder)).ok())
            .map(folder -> "~/" + folder)
            .collect(Collectors.joining(", "));
    return kept.isEmpty() ? nothing : nothing.leaving("compiled kernels in " + kept);
  }

  private static boolean isOnlyRead(
      Inspection<VllmSettings> inspection, HubCache cache, ModelSource source) {
    Node node = inspection.node();
    if (!RankLayout.of(inspection).includes(node)) {
      return node.probe(Command.of("test", "-d", cache.folder())).ok();
    }
    return VllmEngine.INSTANCE
        .inputs(inspection)
        .readableModel(source)
        .map(model -> CachedFiles.of(node, cache, model).hasAll(model.files()))
        .orElseGet(() -> cache.find(node, source).isPresent());
  }
}
