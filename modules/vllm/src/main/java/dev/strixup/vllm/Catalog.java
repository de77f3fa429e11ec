package dev.strixup.vllm;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The recipes, and which of them fit a cluster. Sizes come from the hub, so they are never stale.
 */
final class Catalog {
  private final Optional<VllmSettings> settings;
  private final List<Node> nodes;
  private final long usableBytes;
  private boolean hubAnswers = true;

  Catalog(Optional<VllmSettings> settings, List<Node> nodes) {
    this.settings = settings;
    this.nodes = nodes;
    long least = nodes.stream().mapToLong(node -> Demand.memory(node, true)).min().orElse(0);
    usableBytes = (long) (least * settings.map(VllmSettings::memoryUtilization).orElse(0.0));
  }

  Table table() {
    Table table =
        Table.of(
            "models",
            "Recipes",
            Table.text("model", "Model"),
            Table.text("tensorParallel", "Tensor parallel"),
            Table.text("remoteCode", "Remote code"),
            Table.text("weights", "Weights"),
            Table.text("fits", "Fits"));
    Map<String, Recipe> own = settings.map(VllmSettings::recipes).orElse(Map.of());
    for (String model : Recipes.models(own)) {
      Recipe recipe = Recipes.of(model, own);
      String sizes =
          recipe.tensorParallel().stream().map(String::valueOf).collect(Collectors.joining(", "));
      Verdict verdict =
          settings.isEmpty() || nodes.isEmpty() ? new Verdict("", "") : judge(model, recipe);
      table =
          table.row(
              model,
              sizes.isEmpty() ? "any" : sizes,
              recipe.trustRemoteCode().orElse(false) ? "trusted" : "no",
              verdict.weights(),
              verdict.fits());
    }
    return table;
  }

  private record Verdict(String weights, String fits) {}

  private Verdict judge(String model, Recipe recipe) {
    int tensor = Layout.widest(recipe, nodes.size());
    if (tensor > nodes.size()) {
      return new Verdict("", "no: needs " + tensor + " nodes");
    }
    Hub hub = new Hub(nodes.get(0), settings.orElseThrow().hub(), "");
    Hub.Answer info = hubAnswers ? hub.info(model, "main") : new Hub.Answer(0, "");
    hubAnswers = !info.outOfReach();
    long weights =
        ModelFile.weightBytes(Json.object(info.body()).map(Hub::files).orElse(List.of()));
    if (weights == 0) {
      return new Verdict(
          "", hubAnswers ? "unknown: not on the hub" : "unknown: no answer from the hub");
    }
    // A gated model hides its shape, and is judged by its weights alone.
    Hub.Answer config = hub.get(hub.fileUrl(model, "main", "config.json"));
    Shape shape = Shape.of(Model.parseConfig(config.body()).orElseGet(JsonObject::new));
    Demand demand =
        Demand.of(weights, shape, recipe, Optional.empty(), new Layout(tensor, 1, false, tensor));
    String fits = "yes, on " + tensor + " node(s)" + (config.status() == 401 ? "; gated" : "");
    if (!shape.splits(tensor)) {
      fits = "no: its heads do not divide by " + tensor;
    } else if (!demand.fits(usableBytes)) {
      fits = "no: needs " + Space.inWords(demand.weightBytes() + demand.cacheBytes()) + " a node";
    }
    return new Verdict(Space.inWords(weights), fits);
  }
}
