package dev.strixup.runtime.runs;

import dev.strixup.api.Entrance;
import dev.strixup.api.Subject;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Requirement;
import dev.strixup.runtime.settings.Keys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The API keys that a cluster file names. They are copied into the earlier states, so that a
 * rollback neither accepts a revoked key again nor drops a new one.
 */
record CurrentKeys(Cluster file, Map<String, ModuleContents> modules) {
  /**
   * Returns the state with the file's keys. If the file has none, the state keeps its own, because
   * its address may require them.
   */
  Cluster in(Cluster state) {
    Map<String, Object> sections = new TreeMap<>(state.sections());
    for (String module : file.chosen()) {
      List<String> settings =
          Stream.ofNullable(modules.get(module))
              .flatMap(contents -> contents.subject().flatMap(Subject::entrance).stream())
              .map(Entrance::keySettings)
              .flatMap(List::stream)
              .toList();
      Predicate<Object> isKey =
          typed -> settings.stream().anyMatch(setting -> Keys.same(typed.toString(), setting));
      if (fields(file.section(module).plain()).keySet().stream().anyMatch(isKey)) {
        homes(state, module)
            .forEach(
                home -> sections.computeIfPresent(home, (any, own) -> only(own, isKey.negate())));
        for (String home : homes(file, module)) {
          Map<Object, Object> keys = only(file.sections().getOrDefault(home, Map.of()), isKey);
          if (!keys.isEmpty()) {
            sections.merge(
                homes(state, module).contains(home) ? home : module, keys, CurrentKeys::both);
          }
        }
      }
    }
    return state.having(sections);
  }

  /**
   * The sections in which a module's settings may be written: its own, and those that share them.
   */
  private List<String> homes(Cluster cluster, String module) {
    // An earlier release's state does not name the modules that are required today.
    Stream<String> sharing =
        Requirement.of(cluster.sections().keySet(), modules).stream()
            .filter(it -> it.module().equals(module))
            .map(Requirement::by);
    return Stream.concat(Stream.of(module), sharing).toList();
  }

  private static Map<Object, Object> only(Object section, Predicate<Object> test) {
    Map<Object, Object> fields = fields(section);
    fields.keySet().removeIf(test.negate());
    return fields;
  }

  private static Object both(Object section, Object more) {
    Map<Object, Object> fields = fields(section);
    fields.putAll(fields(more));
    return fields;
  }

  private static Map<Object, Object> fields(Object section) {
    return new LinkedHashMap<>(section instanceof Map<?, ?> map ? map : Map.of());
  }
}
