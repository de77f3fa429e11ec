package dev.strixup.serving.flags;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Variant;
import dev.strixup.toolkit.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What {@code tune} tries with an engine, from the {@code tuning.json} in its bundle.
 *
 * <p>The file lists {@code groups}, in the order in which they are tried. A group has {@code
 * variants}, and {@code replaces}, a pattern for the options that they set. A variant has:
 *
 * <ul>
 *   <li>{@code label};
 *   <li>{@code set}, the settings that it replaces, and {@code flags}, the words that take the
 *       place of the group's options;
 *   <li>{@code if}, a pattern for each setting or trait that it depends on. An unset one counts as
 *       the empty string. The trait {@code replaced} holds those of the user's flags that match the
 *       group's options.
 * </ul>
 */
public final class Variants {
  private static final String FLAGS = "flags";

  private final Map<String, Object> facts;
  private final List<Flag> flags;

  /**
   * The {@code traits} are what {@code EngineSubject} knows about the model, the server and the
   * nodes.
   */
  private Variants(Map<String, Object> typed, Map<String, String> traits) {
    facts = new HashMap<>(typed);
    facts.putAll(traits);
    Object given = typed.getOrDefault(FLAGS, List.of());
    List<?> items = given instanceof List<?> list ? list : List.of(given);
    FlagLine line = new FlagLine(items.stream().map(String::valueOf).toList(), "(?!)");
    // Validation of the settings has already shown that any words before the first option, such as
    // a program's name, can be dropped.
    line.takeOpening(words -> true);
    flags = line.remaining();
  }

  public static List<Variant> of(
      Class<?> owner, Map<String, Object> typed, Map<String, String> traits) {
    JsonObject file = Json.object(Command.resource(owner, "tuning.json")).orElseThrow();
    List<JsonObject> groups = Json.list(file, "groups", JsonObject.class);
    Variants variants = new Variants(typed, traits);
    List<Variant> all = new ArrayList<>();
    for (int order = 0; order < groups.size(); order++) {
      for (JsonObject entry : Json.list(groups.get(order), "variants", JsonObject.class)) {
        String replaces = entry.getString("replaces", groups.get(order).getString("replaces", ""));
        if (variants.suits(entry, replaces)) {
          all.add(new Variant(order, entry.getString("label"), variants.settings(entry, replaces)));
        }
      }
    }
    all.removeIf(variant -> variant.settings().isEmpty());
    return all;
  }

  /** Whether the variant's conditions hold, and it does not just repeat the user's flags. */
  private boolean suits(JsonObject entry, String replaces) {
    List<Flag> replaced = flags.stream().filter(flag -> flag.is(replaces)).toList();
    Map<String, Object> known = new HashMap<>(facts);
    known.put("replaced", String.join(" ", words(replaced.stream())));
    List<String> own = Json.list(entry, FLAGS, String.class);
    List<String> values = values(Flag.among(own));
    boolean repeats = !values.isEmpty() && values.equals(values(replaced));
    return (!repeats || entry.has("set"))
        && entry.getObject("if", new JsonObject()).entrySet().stream()
            .allMatch(
                it ->
                    known.getOrDefault(it.getKey(), "").toString().matches("(?s)" + it.getValue()));
  }

  private Map<String, Object> settings(JsonObject entry, String replaces) {
    Map<String, Object> settings = new HashMap<>(entry.getObject("set", new JsonObject()));
    List<String> words = new ArrayList<>(words(flags.stream().filter(it -> !it.is(replaces))));
    words.addAll(Json.list(entry, FLAGS, String.class));
    if (entry.has(FLAGS) && !words.equals(words(flags.stream()))) {
      settings.put(FLAGS, List.copyOf(words));
    }
    return settings;
  }

  private static List<String> words(Stream<Flag> some) {
    return some.flatMap(flag -> flag.words().stream()).toList();
  }

  /** Options have several names, so only their values are compared. */
  private static List<String> values(List<Flag> some) {
    return some.stream().flatMap(flag -> flag.values().stream()).toList();
  }
}
