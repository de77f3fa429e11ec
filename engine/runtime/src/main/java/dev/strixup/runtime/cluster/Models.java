package dev.strixup.runtime.cluster;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.runtime.settings.Schema;
import dev.strixup.runtime.settings.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A state's {@code models}, as {@link ModelsSection} has resolved them. Most states have none. */
public record Models(Cluster state, Map<?, ?> entries) {
  public static final String KEY = "models";

  public static Models of(Cluster state) {
    return new Models(state, state.sections().get(KEY) instanceof Map<?, ?> all ? all : Map.of());
  }

  /** Describes the keys that an entry may hold. */
  public static Schema.Entries schema(Map<String, ModuleContents> installed) {
    return new Schema.Entries(
        KEY,
        "Several models at one address, by the names that clients ask for. Each has one engine's section.",
        ModelSettings.class,
        installed.entrySet().stream()
            .filter(module -> module.getValue().withModels() == ModuleContents.WithModels.EACH)
            .map(Map.Entry::getKey)
            .sorted()
            .toList());
  }

  /** The models' names, in the order of the cluster file. */
  public List<String> names() {
    return entries.keySet().stream().map(String::valueOf).toList();
  }

  public ModelSettings settings(String model) {
    return state.binder().bind(ModelSettings.class, Value.of(part(model, true)), model);
  }

  /** A model's sections, keyed by module. */
  public Map<String, Object> sections(String model) {
    return part(model, false);
  }

  /** The fields that {@code validate} and a run's labels show for the models. */
  Map<String, String> fields() {
    return entries.isEmpty() ? Map.of() : Map.of("model", String.join(", ", names()));
  }

  /** The modules that run for any of the models. */
  Set<String> modules() {
    Set<String> modules = new TreeSet<>();
    names().forEach(model -> modules.addAll(sections(model).keySet()));
    return modules;
  }

  /** The nodes that a model may use, by name. */
  public List<String> candidates(String model) {
    List<String> named = settings(model).nodes();
    return named.isEmpty() ? state.nodeNames() : named;
  }

  /**
   * Returns a provisional placement, for use when no node may be contacted. Each replica gets an
   * equal share of the nodes, and takes no memory.
   */
  Placement sketch() {
    List<Scope> servers = new ArrayList<>();
    for (String model : names()) {
      ModelSettings settings = settings(model);
      int each = candidates(model).size() / settings.replicas();
      for (int replica = 1; replica <= settings.replicas(); replica++) {
        List<String> nodes = candidates(model).subList((replica - 1) * each, replica * each);
        servers.add(settings.server(model, replica, servers.size() + 1, nodes, 0, 0));
      }
    }
    return new Placement(servers, Map.of());
  }

  private Map<String, Object> part(String model, boolean ownKeys) {
    Map<String, Object> part = new TreeMap<>();
    if (entries.get(model) instanceof Map<?, ?> entry) {
      entry.forEach(
          (key, value) -> {
            if (ModelSettings.keys().contains(key.toString()) == ownKeys) {
              part.put(key.toString(), value);
            }
          });
    }
    return part;
  }
}
