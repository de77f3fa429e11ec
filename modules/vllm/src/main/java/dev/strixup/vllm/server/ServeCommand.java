package dev.strixup.vllm.server;

import dev.strixup.api.Inspection;
import dev.strixup.containers.Container;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.ServerInputs;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.model.Allowance;
import dev.strixup.vllm.model.Drafting;
import dev.strixup.vllm.model.MemoryDemand;
import dev.strixup.vllm.model.ModelShape;
import dev.strixup.vllm.model.ModelTask;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.Trust;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.settings.FlagFiles;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The command line and the variables of {@code vllm serve}. Later arguments override earlier ones.
 */
record ServeCommand(
    VllmSettings settings,
    Model model,
    RankLayout layout,
    boolean gpu,
    FlagFiles files,
    Allowance allowance) {
  static final int SLOTS = 64;
  private static final String A_DAY = "86400";

  static ServeCommand of(Inspection<VllmSettings> inspection, RankLayout layout) {
    ServerInputs<VllmSettings> inputs = VllmEngine.INSTANCE.inputs(inspection);
    return of(inspection, layout, inputs.model(), inputs.files());
  }

  static ServeCommand of(
      Inspection<VllmSettings> inspection, RankLayout layout, Model model, NamedFiles files) {
    return new ServeCommand(
        inspection.settings(),
        model,
        layout,
        Container.hasGpu(inspection),
        new FlagFiles(files),
        Allowance.of(inspection));
  }

  List<String> words(int rank, String headAddress) {
    Recipe recipe = settings.recipe();
    MemoryDemand demand = MemoryDemand.of(model, settings, layout, allowance);
    List<String> words =
        new ArrayList<>(List.of("vllm", "serve", HubCache.IN_CONTAINER.snapshot(model)));
    // Clients can still request the model by its own name.
    words.addAll(
        settings
            .servedName()
            .map(name -> List.of("--served-model-name", name, model.id()))
            .orElse(List.of("--served-model-name=" + model.id())));
    words.add("--max-num-seqs=" + SLOTS);
    words.add("--gpu-memory-utilization=" + settings.memoryUtilization());
    demand.context().ifPresent(tokens -> words.add("--max-model-len=" + tokens));
    ModelTask task = ModelTask.of(model, settings);
    if (task.pools() && !task.isChosenByFlags()) {
      // vLLM overlooks the pooling module of a model that a newer sentence-transformers saved.
      words.add("--runner=pooling");
    }
    if (recipe.kvCacheGib().isPresent()) {
      words.add("--kv-cache-memory-bytes=" + demand.cacheBytes());
    } else if (!gpu) {
      // By default, the CPU backend claims nearly all of the RAM, and fails if any is in use.
      words.add("--kv-cache-memory-bytes=" + Math.max(Space.GIB / 2, 2 * demand.cacheBytes()));
    }
    if (gpu) {
      String backend =
          recipe
              .attentionBackend()
              .orElse(ModelShape.hasLatentAttention(model.config()) ? "auto" : "TRITON_ATTN");
      if (!backend.equals("auto")) {
        words.add("--attention-backend=" + backend);
      }
      words.add("--mm-encoder-attn-backend=TRITON_ATTN");
    }
    if (recipe.eager().orElse(!allowance.graphs())) {
      words.add("--enforce-eager");
    }
    if (Trust.isGiven(settings, model)) {
      words.add(Trust.FLAG);
    }
    named(recipe.toolParser())
        .ifPresent(
            parser ->
                words.addAll(List.of("--enable-auto-tool-choice", "--tool-call-parser=" + parser)));
    named(recipe.reasoningParser()).ifPresent(parser -> words.add("--reasoning-parser=" + parser));
    new Drafting(model, settings).option().ifPresent(words::add);
    words.addAll(files.flagsOf(rank));
    words.addAll(placement(rank, headAddress));
    return words;
  }

  Map<String, String> variables(Map<String, String> ofRay) {
    Map<String, String> variables = new TreeMap<>();
    variables.put("VLLM_NO_USAGE_STATS", "1");
    // The supervisor detects hangs. vLLM's own timeouts would abort a load or step that is only
    // slow.
    variables.put("VLLM_ENGINE_READY_TIMEOUT_S", A_DAY);
    variables.put("VLLM_EXECUTE_MODEL_TIMEOUT_SECONDS", A_DAY);
    if (Trust.isForOneCommit(settings, model)) {
      // Transformers would fetch the newest code of any repository that a file points to.
      variables.put("HF_HUB_OFFLINE", "1");
    }
    if (layout.onRay()) {
      // The older of vLLM's two Ray executors has this limit instead.
      variables.put("RAY_CGRAPH_get_timeout", A_DAY);
    }
    if (gpu) {
      variables.put("VLLM_ROCM_USE_AITER", "0");
      variables.put("VLLM_ROCM_USE_AITER_LINEAR", "0");
    }
    variables.putAll(settings.recipe().env());
    if (layout.tensor() > 1) {
      variables.putAll(settings.recipe().envWhenSplit());
    }
    variables.putAll(ofRay);
    variables.putAll(settings.env());
    return variables;
  }

  private List<String> placement(int rank, String headAddress) {
    List<String> words = new ArrayList<>();
    words.add("--tensor-parallel-size=" + layout.tensor());
    words.add("--pipeline-parallel-size=" + layout.pipeline());
    words.add("--distributed-executor-backend=" + (layout.onRay() ? "ray" : "mp"));
    if (!layout.onRay() && layout.ranks() > 1) {
      words.add("--nnodes=" + layout.ranks());
      words.add("--node-rank=" + rank);
      words.add("--master-addr=" + headAddress);
      words.add("--master-port=" + settings.rendezvousPort());
    }
    if (rank > 0) {
      words.add("--headless");
    } else {
      words.add("--uds=" + settings.names().socketInside());
    }
    return words;
  }

  private static Optional<String> named(Optional<String> parser) {
    return parser.filter(name -> !name.equals("none"));
  }
}
