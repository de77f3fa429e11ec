package dev.strixup.runtime.cluster;

import dev.strixup.runtime.settings.Key;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** The modules that run, and how they affect each other. */
public record ModuleChoice(SortedMap<String, ModuleContents> modules) {
  /** Chooses the default modules and the named ones, except those that any of them replaces. */
  public static ModuleChoice usualWith(
      Collection<String> named, SortedMap<String, ModuleContents> installed) {
    SortedMap<String, ModuleContents> modules = new TreeMap<>(installed);
    modules.entrySet().removeIf(each -> each.getValue().optIn() && !named.contains(each.getKey()));
    List<String> replaced =
        modules.values().stream().flatMap(module -> module.replaces().stream()).toList();
    modules.keySet().removeAll(replaced);
    return new ModuleChoice(modules);
  }

  /**
   * Returns the modules that a cluster file chooses.
   *
   * @param listed the file's {@code modules} list; if it is given, only these modules run
   * @param sections the modules that have a section in the file
   * @param lineOf finds the line on which the file names a module
   */
  static ModuleChoice of(
      List<String> listed,
      Set<String> sections,
      SortedMap<String, ModuleContents> installed,
      ToIntFunction<String> lineOf) {
    SortedMap<String, ModuleContents> named = new TreeMap<>(installed);
    named.keySet().retainAll(listed.isEmpty() ? sections : listed);
    String what = listed.isEmpty() ? "the section \"%s:\"" : "%s under \"modules\"";
    named.forEach(
        (module, contents) -> {
          for (String replaced : contents.replaces()) {
            if (named.containsKey(replaced)) {
              throw new Mistake(
                  lineOf.applyAsInt(replaced),
                  "%s runs in place of %s, and the file has both".formatted(module, replaced),
                  "Delete %s to use %s, or else %s."
                      .formatted(what.formatted(replaced), module, what.formatted(module)));
            }
          }
        });
    return listed.isEmpty() ? usualWith(sections, installed) : new ModuleChoice(named);
  }

  /** A module's section as typed, with the defaults that the chosen modules supply for it. */
  Value withDefaults(String module, Value section) {
    int line = section.line();
    List<Value.Field> defaults =
        modules.values().stream()
            .flatMap(other -> other.defaults().entrySet().stream())
            .filter(setting -> Cluster.moduleOf(setting.getKey()).equals(module))
            .map(
                setting ->
                    new Value.Field(
                        setting.getKey().substring(module.length() + 1),
                        line,
                        new Value.Text(setting.getValue(), line)))
            .toList();
    Value spelt = defaults.isEmpty() ? section : withKey(module, section);
    if (defaults.isEmpty() || spelt instanceof Value.Text || spelt instanceof Value.Items) {
      return section;
    }
    List<Value.Field> fields =
        new ArrayList<>(spelt instanceof Value.Fields typed ? typed.fields() : List.of());
    defaults.forEach(field -> addUnlessSet(fields, field));
    return new Value.Fields(fields, line);
  }

  /** A section that is a bare value stands for its one required key. */
  private Value withKey(String module, Value section) {
    ModuleContents contents = modules.get(module);
    List<Key> keys = contents == null ? List.of() : Key.of(contents.settings());
    return section instanceof Value.Text && Key.shorthand(keys)
        ? new Value.Fields(
            List.of(new Value.Field(keys.get(0).name(), section.line(), section)), section.line())
        : section;
  }

  static void addUnlessSet(List<Value.Field> fields, Value.Field field) {
    Predicate<Value.Field> same =
        other ->
            Keys.same(other.key(), Keys.plain(field.key()))
                || Keys.same(field.key(), Keys.plain(other.key()));
    fields.removeIf(same.and(other -> other.value() instanceof Value.Nothing));
    if (fields.stream().noneMatch(same)) {
      fields.add(field);
    }
  }
}
