package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.serving.Hub;
import dev.strixup.serving.HubRefusal;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.NodeMemory;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.Recipes;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The recipes, and which of them fit a cluster. Sizes come from the hub, so they are never stale.
 */
public final class RecipeTable {
  private static final Verdict NO_ANSWER = new Verdict("", "unknown: no answer from the hub");
  private static final Verdict NOT_ON_THE_HUB = new Verdict("", "unknown: not on the hub");

  private static final Verdict OTHER_FORMAT = new Verdict("", "no: vLLM cannot read it");

  private final Optional<VllmSettings> settings;
  private final List<Node> nodes;
  private final long usableBytes;
  private boolean hubAnswers = true;

  public RecipeTable(Optional<VllmSettings> settings, List<Node> nodes) {
    this.settings = settings;
    this.nodes = nodes;
    long least =
        nodes.stream().mapToLong(node -> NodeMemory.of(node).available(true)).min().orElse(0);
    usableBytes = (long) (least * settings.map(VllmSettings::memoryUtilization).orElse(0.0));
  }

  public Table table() {
    return table("Recipes", Recipes.models(own()), "");
  }

  /** Returns the table for one model, with or without a recipe. */
  public Table of(String model, String token) {
    return table("Model", List.of(model), token);
  }

  private Map<String, Recipe> own() {
    return settings.map(VllmSettings::recipes).orElse(Map.of());
  }

  private Table table(String title, Collection<String> models, String token) {
    Table table =
        Table.of(
            "models",
            title,
            Table.text("model", "Model"),
            Table.text("tensorParallel", "Tensor parallel"),
            Table.text("remoteCode", "Remote code"),
            Table.text("weights", "Weights"),
            Table.text("fits", "Fits"));
    for (String model : models) {
      Recipe recipe = Recipes.of(model, own());
      String sizes =
          recipe.tensorParallel().stream().map(String::valueOf).collect(Collectors.joining(", "));
      Verdict verdict =
          settings.isEmpty() || nodes.isEmpty() ? new Verdict("", "") : judge(model, recipe, token);
      table =
          table.row(
              model,
              sizes.isEmpty() ? "any" : sizes,
              remoteCode(recipe),
              verdict.weights(),
              verdict.fits());
    }
    return table;
  }

  private static String remoteCode(Recipe recipe) {
    return recipe
        .trustRemoteCode()
        .map(trusted -> trusted ? "trusted" : "no")
        .orElse(recipe.trustedCommit().isPresent() ? "one commit" : "no");
  }

  private record Verdict(String weights, String fits) {}

  private Verdict judge(String model, Recipe recipe, String token) {
    if (model.contains(":")) {
      return OTHER_FORMAT;
    }
    int tensor = RankLayout.widest(recipe, nodes.size());
    if (tensor > nodes.size()) {
      return new Verdict("", "no: needs " + tensor + " nodes");
    }
    if (!hubAnswers) {
      return NO_ANSWER;
    }
    ModelSource source =
        new ModelSource(
            "vllm",
            model,
            "main",
            settings.orElseThrow().hub(),
            Optional.empty(),
            TransformersFormat.INSTANCE);
    Hub hub = new Hub(nodes.get(0), source, token);
    try {
      return judge(hub, hub.list(source.revision()), recipe, tensor);
    } catch (HubRefusal refusal) {
      hubAnswers =
          refusal.kind() == HubRefusal.Kind.UNKNOWN_MODEL
              || refusal.kind() == HubRefusal.Kind.GATED;
      return hubAnswers ? NOT_ON_THE_HUB : NO_ANSWER;
    }
  }

  private Verdict judge(Hub hub, Model model, Recipe recipe, int tensor) {
    long weights = TransformersFormat.INSTANCE.weightBytes(model.files());
    if (weights == 0) {
      return OTHER_FORMAT;
    }
    String config = "";
    boolean gated = false;
    try {
      config = hub.read(model.commit(), TransformersFormat.CONFIG);
    } catch (HubRefusal refusal) {
      // If the configuration cannot be read, only the weights are counted.
      gated = refusal.kind() == HubRefusal.Kind.GATED;
    }
    ModelShape shape =
        ModelShape.of(TransformersFormat.parseConfig(config).orElseGet(JsonObject::new));
    MemoryDemand demand =
        MemoryDemand.of(
            weights, shape, recipe, Optional.empty(), new RankLayout(tensor, 1, false, tensor));
    String fits = "yes, on " + tensor + " node(s)" + (gated ? "; gated" : "");
    if (!shape.splits(tensor)) {
      fits = "no: its heads do not divide by " + tensor;
    } else if (!demand.fits(usableBytes)) {
      fits = "no: needs " + Space.inWords(demand.weightBytes() + demand.cacheBytes()) + " a node";
    }
    return new Verdict(Space.inWords(weights), fits);
  }
}
