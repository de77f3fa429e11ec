package dev.strixup.vllm.settings;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The shipped recipes in {@code recipes.json}, and the user's recipes, which override them. */
public final class Recipes {
  private static final JsonObject SHIPPED =
      Json.object(Command.resource(Recipes.class, "recipes.json")).orElseThrow();

  private Recipes() {}

  public static SortedSet<String> models(Map<String, Recipe> own) {
    SortedSet<String> models =
        new TreeSet<>(Comparator.comparing((String model) -> model.toLowerCase(Locale.ROOT)));
    models.addAll(SHIPPED.keySet());
    models.addAll(own.keySet());
    return models;
  }

  /** A model without a recipe gets one that leaves everything to the defaults. */
  public static Recipe of(String model, Map<String, Recipe> own) {
    Recipe shipped = parse(SHIPPED.getObject(model, new JsonObject()));
    return own.containsKey(model) ? own.get(model).over(shipped) : shipped;
  }

  private static Recipe parse(JsonObject data) {
    return new Recipe(
        Json.list(data, "tensor-parallel", Number.class).stream().map(Number::intValue).toList(),
        // A shipped recipe can trust one commit, and never a whole repository.
        Optional.empty(),
        field(data, "trusted-commit", String.class),
        field(data, "eager", Boolean.class),
        field(data, "tool-parser", String.class),
        field(data, "reasoning-parser", String.class),
        field(data, "attention-backend", String.class),
        field(data, "context", Number.class).map(Number::intValue),
        field(data, "kv-cache-gib", Number.class).map(Number::doubleValue),
        variables(data, "env"),
        variables(data, "env-when-split"),
        Json.list(data, "flags", String.class));
  }

  private static <T> Optional<T> field(JsonObject data, String key, Class<T> type) {
    return Optional.ofNullable(data.get(key)).map(type::cast);
  }

  private static Map<String, String> variables(JsonObject data, String key) {
    JsonObject variables = data.getObject(key, new JsonObject());
    return variables.keySet().stream()
        .collect(Collectors.toMap(name -> name, variables::getString));
  }
}
