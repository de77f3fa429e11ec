package dev.strixup.runtime.cluster;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.InvalidSetting;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.settings.Key;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The {@code models} of a cluster file. Each model gets complete sections. A key that a model omits
 * is taken from the top-level section of the same name.
 *
 * @param top the file's other sections, by module
 * @param nodes the names of the cluster's nodes
 */
record ModelsSection(
    Value typed,
    Map<String, Value> top,
    SortedMap<String, ModuleContents> installed,
    List<String> nodes,
    Binder binder) {
  private static final int MOST_SERVERS = 32;

  /** Checks every model, and returns the map that {@link Models} reads. */
  Map<String, Object> resolve() {
    List<Value.Field> models = fields(typed, Models.KEY);
    if (models.isEmpty()) {
      throw new Mistake(
          typed.line(),
          "models: there are none",
          "Name each model, and put its engine's section under it.");
    }
    top.forEach(this::refuseUnknownKeys);
    Map<String, Object> resolved = new LinkedHashMap<>();
    int servers = 0;
    for (Value.Field model : models) {
      if (!model.key().matches("[A-Za-z0-9][\\w.:-]{0,62}")) {
        throw new Mistake(
            model.line(),
            Mistake.quote(model.key()) + " cannot be a model's name",
            "Use at most 63 letters, digits and . : - _, such as coder.");
      }
      Entry entry = new Entry(model);
      resolved.put(model.key(), entry.resolve());
      servers += entry.settings.replicas();
      if (servers > MOST_SERVERS) {
        throw new Mistake(
            model.line(),
            "models: there are more than " + MOST_SERVERS + " replicas in all",
            "Use fewer models or replicas.");
      }
    }
    return resolved;
  }

  /**
   * Checks only the key names of a top-level section, because the section may omit keys that each
   * model sets, and may be unused by any model.
   */
  private void refuseUnknownKeys(String module, Value section) {
    ModuleContents contents = requireNonNull(installed.get(module));
    if (contents.withModels() == ModuleContents.WithModels.ONCE) {
      return;
    }
    List<String> keys = Key.of(contents.settings()).stream().map(Key::name).toList();
    for (Value.Field field : fields(section, module)) {
      if (keys.stream().noneMatch(key -> Keys.same(field.key(), key))) {
        throw Binder.unknown(field, module, keys);
      }
    }
  }

  /**
   * Returns the requirements through which top-level sections share keys with modules that run
   * once.
   */
  static List<Requirement> requirements(
      Map<String, Value> top, SortedMap<String, ModuleContents> installed) {
    return Requirement.of(top.keySet(), installed).stream()
        .filter(it -> !isPerModel(installed, it.module()))
        .toList();
  }

  private static boolean isPerModel(Map<String, ModuleContents> installed, String module) {
    ModuleContents contents = installed.get(module);
    return contents != null && contents.withModels() == ModuleContents.WithModels.EACH;
  }

  private static List<Value.Field> fields(Value value, String name) {
    if (value instanceof Value.Text || value instanceof Value.Items) {
      throw new Mistake(
          value.line(),
          name + " must hold keys and values",
          "Write each as \"key: value\", with a space after the colon, indented under it.");
    }
    return value instanceof Value.Fields mapping ? mapping.fields() : List.of();
  }

  /** One model. */
  private final class Entry {
    private final Value.Field model;
    private final String path;
    private final List<Value.Field> ownKeys = new ArrayList<>();
    private final Map<String, Value> sections = new TreeMap<>();
    private final ModelSettings settings;

    Entry(Value.Field model) {
      this.model = model;
      path = Models.KEY + "." + model.key();
      List<String> perModel =
          installed.keySet().stream().filter(module -> isPerModel(installed, module)).toList();
      List<String> known = Stream.concat(ModelSettings.keys().stream(), perModel.stream()).toList();
      Map<String, Integer> lines = new HashMap<>();
      for (Value.Field field : fields(model.value(), path)) {
        String key =
            known.stream()
                .filter(it -> Keys.same(field.key(), it))
                .findFirst()
                .orElseThrow(() -> Binder.unknown(field, path, known));
        Integer first = lines.putIfAbsent(key, field.line());
        if (first != null) {
          throw Binder.duplicate(field.key(), field.line(), first);
        }
        if (ModelSettings.keys().contains(key)) {
          ownKeys.add(new Value.Field(key, field.line(), field.value()));
        } else {
          sections.put(key, field.value());
        }
      }
      settings = binder.bind(ModelSettings.class, new Value.Fields(ownKeys, model.line()), path);
    }

    Map<String, Object> resolve() {
      checkNodes();
      String engine = engine();
      SortedMap<String, ModuleContents> modules = new TreeMap<>(installed);
      modules
          .entrySet()
          .removeIf(
              module ->
                  !isPerModel(installed, module.getKey())
                      || !(sections.containsKey(module.getKey())
                          || !(module.getValue().optIn() || module.getValue().isEngine())));
      List<Requirement> required = Requirement.of(List.of(engine), installed);
      required.forEach(it -> it.requireIn(installed, model.line()));
      refuseSettingsOfTheCluster(required);
      Map<String, Object> entry = new LinkedHashMap<>();
      ownKeys.stream()
          .filter(field -> !(field.value() instanceof Value.Nothing))
          .forEach(field -> entry.put(field.key(), field.value().plain()));
      modules.forEach(
          (module, contents) -> {
            Value own =
                Requirement.section(
                    module,
                    required,
                    name ->
                        name.equals(engine)
                            ? withTop(name, section(name), required)
                            : section(name));
            Value whole =
                new ModuleChoice(modules).withDefaults(module, withTop(module, own, required));
            validate(module, contents, whole);
            entry.put(module, whole.plain());
          });
      return entry;
    }

    private Value section(String module) {
      return sections.getOrDefault(module, new Value.Nothing(model.line()));
    }

    private String engine() {
      List<String> engines =
          installed.keySet().stream()
              .filter(module -> requireNonNull(installed.get(module)).isEngine())
              .toList();
      List<String> named = engines.stream().filter(sections::containsKey).toList();
      if (named.size() != 1) {
        throw new Mistake(
            model.line(),
            path
                + (named.isEmpty()
                    ? " has no engine"
                    : " has the engines " + String.join(" and ", named)),
            "Give it one of these sections: " + String.join(", ", engines) + ".");
      }
      return named.get(0);
    }

    private void checkNodes() {
      Value own = new Value.Fields(ownKeys, model.line());
      for (String node : settings.nodes()) {
        if (!nodes.contains(node)) {
          String problem = "no node is called " + Mistake.quote(node);
          throw Binder.refused(
              new InvalidSetting("nodes", problem, Keys.suggest(node, nodes)), own, path);
        }
      }
      if (settings.replicas() > nodes.size()) {
        String problem =
            "%d replicas need a node each, and the cluster has %d"
                .formatted(settings.replicas(), nodes.size());
        throw Binder.refused(
            new InvalidSetting("replicas", problem, "Lower it, or add nodes."), own, path);
      }
    }

    /** Rejects a key that must have one value for all models, such as the API's port. */
    private void refuseSettingsOfTheCluster(List<Requirement> required) {
      for (Requirement requirement : required) {
        for (Value.Field field : fields(section(requirement.by()), path + "." + requirement.by())) {
          if (isClusterWide(requirement, field)) {
            throw new Mistake(
                field.line(),
                "%s.%s.%s is the same for all models"
                    .formatted(path, requirement.by(), field.key()),
                "Move it to the section " + requirement.module() + ", at the top of the file.");
          }
        }
      }
    }

    private boolean isClusterWide(Requirement requirement, Value.Field field) {
      return !isPerModel(installed, requirement.module())
          && requirement.shared().stream().anyMatch(key -> Keys.same(field.key(), key));
    }

    private Value withTop(String module, Value own, List<Requirement> required) {
      List<Value.Field> fields = new ArrayList<>(fields(own, path + "." + module));
      for (Value.Field field : fields(top.getOrDefault(module, new Value.Nothing(0)), module)) {
        if (required.stream().noneMatch(it -> it.by().equals(module) && isClusterWide(it, field))) {
          ModuleChoice.addUnlessSet(fields, field);
        }
      }
      return new Value.Fields(fields, own.line());
    }

    private void validate(String module, ModuleContents contents, Value section) {
      String name = path + "." + module;
      Object bound = binder.bind(contents.settings(), section, name);
      List<String> usable = settings.nodes().isEmpty() ? nodes : settings.nodes();
      List<String> share = usable.subList(0, usable.size() / settings.replicas());
      try {
        contents.subject().ifPresent(subject -> ClusterFile.validate(subject, bound, share));
      } catch (InvalidSetting refusal) {
        throw Binder.refused(refusal, section, name);
      }
    }
  }
}
