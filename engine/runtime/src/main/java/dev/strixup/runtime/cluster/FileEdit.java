package dev.strixup.runtime.cluster;

import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One key to change in a cluster file.
 *
 * @param section the key's section, or empty for a top-level key
 * @param line the line of the key, or else of its section, or 0 if the file has neither
 * @param remove the YAML to remove, or empty
 * @param add the YAML to add, or empty
 */
public record FileEdit(String section, int line, String remove, String add) {
  /**
   * Returns the edits that change the file from describing {@code now} to describing {@code
   * wanted}.
   */
  public static List<FileEdit> of(ClusterFile file, Cluster now, Cluster wanted) {
    return between(
        "",
        file.typed(),
        new StoredCluster(now).document(file),
        new StoredCluster(wanted).document(file));
  }

  private static List<FileEdit> between(
      String section, Value.Fields typed, Map<?, ?> now, Map<?, ?> wanted) {
    List<FileEdit> edits = new ArrayList<>();
    for (Object key :
        Stream.concat(now.keySet().stream(), wanted.keySet().stream()).distinct().toList()) {
      if (Objects.equals(now.get(key), wanted.get(key))) {
        continue;
      }
      Optional<Value.Field> field = typed.find(Keys.plain(key.toString()));
      if (section.isEmpty()
          && field.map(Value.Field::value).orElse(null) instanceof Value.Fields inner
          && now.get(key) instanceof Map<?, ?> from
          && wanted.get(key) instanceof Map<?, ?> to) {
        edits.addAll(between(key.toString(), inner, from, to));
      } else {
        edits.add(
            new FileEdit(
                section,
                field.map(Value.Field::line).orElse(section.isEmpty() ? 0 : typed.line()),
                field
                    .map(it -> StoredCluster.yaml(Map.of(it.key(), it.value().plain())))
                    .orElse(""),
                wanted.containsKey(key) ? StoredCluster.yaml(Map.of(key, wanted.get(key))) : ""));
      }
    }
    edits.removeIf(edit -> edit.remove.isEmpty() && edit.add.isEmpty());
    return edits;
  }
}
