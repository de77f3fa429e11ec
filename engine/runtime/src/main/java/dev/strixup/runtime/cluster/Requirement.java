package dev.strixup.runtime.cluster;

import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A module that runs because another one does.
 *
 * @param by the module that requires it
 * @param shared the keys in the requiring module's section that also set the same keys of the
 *     required module
 */
public record Requirement(String module, String by, List<String> shared) {
  /** What the chosen modules require. */
  public static List<Requirement> of(
      Collection<String> chosen, Map<String, ModuleContents> installed) {
    List<Requirement> all = new ArrayList<>();
    new TreeMap<>(installed)
        .forEach(
            (name, contents) -> {
              if (chosen.contains(name)) {
                contents
                    .requires()
                    .forEach(
                        module -> all.add(new Requirement(module, name, shared(contents, module))));
              }
            });
    return all;
  }

  private static List<String> shared(ModuleContents contents, String module) {
    return contents.shares().stream()
        .filter(setting -> Cluster.moduleOf(setting).equals(module))
        .map(setting -> setting.substring(module.length() + 1))
        .toList();
  }

  /**
   * Returns a state's requirements according to the installed bundles. The models' sections already
   * contain their shared keys.
   */
  public static List<Requirement> of(Cluster state, Map<String, ModuleContents> installed) {
    List<Requirement> all = of(state.sections().keySet(), installed);
    Set<String> perModel = Models.of(state).modules();
    of(perModel, installed).stream()
        .filter(requirement -> !perModel.contains(requirement.module))
        .forEach(it -> all.add(new Requirement(it.module, it.by, List.of())));
    return all;
  }

  /** Throws a {@link Mistake} if the module's bundle is missing. */
  void requireIn(Map<String, ModuleContents> installed, int line) {
    if (!installed.containsKey(module)) {
      throw new Mistake(
          line,
          "%s requires the module %s, which is not installed".formatted(by, module),
          "Install its bundle: strixup bundles install JAR");
    }
  }

  /** A module's section, with the keys that others share with it. */
  static Value section(String module, List<Requirement> all, Function<String, Value> typed) {
    Value section = typed.apply(module);
    for (Requirement requirement : all) {
      if (requirement.module.equals(module)) {
        section = requirement.addShared(section, typed.apply(requirement.by));
      }
    }
    return section;
  }

  private Value addShared(Value own, Value other) {
    if (own instanceof Value.Text || own instanceof Value.Items) {
      return own;
    }
    List<Value.Field> fields = new ArrayList<>(given(own));
    for (String key : shared) {
      Value.Field field = new Value.Fields(given(other), other.line()).find(key).orElse(null);
      if (field == null) {
        continue;
      }
      Optional<Value.Field> same = new Value.Fields(given(own), own.line()).find(key);
      if (same.isEmpty()) {
        fields.add(field);
      } else if (!same.get().value().plain().equals(field.value().plain())) {
        throw new Mistake(
            field.line(),
            "%s.%s and %s.%s (line %d) are one setting, and have different values"
                .formatted(by, field.key(), module, same.get().key(), same.get().line()),
            "Delete the one under " + by + ".");
      }
    }
    return new Value.Fields(fields, own.line());
  }

  private static List<Value.Field> given(Value section) {
    return section instanceof Value.Fields mapping
        ? mapping.fields().stream().filter(it -> !(it.value() instanceof Value.Nothing)).toList()
        : List.of();
  }
}
