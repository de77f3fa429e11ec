package dev.strixup.serving;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The files and links that a node's services and processes use. They are read from the node itself,
 * not from a record. They are identified by device and inode, so a link or a mount cannot hide one.
 *
 * @param known false if the node could not tell
 */
record FilesInUse(boolean known, Set<String> inodes) {
  private static final String CONFIGS = ".local/share/strixup/*/service.json";

  /**
   * Asks the node what is in use. {@code words} are settings that may contain paths, and those
   * files also count as in use.
   */
  static FilesInUse on(Node node, Node head, List<HubCache> caches, List<String> words) {
    Map<String, List<String>> request =
        Map.of(
            "caches",
            caches.stream().map(HubCache::folder).toList(),
            "words",
            words,
            "headConfigs",
            node.isHead() ? List.of() : configs(head));
    Output output =
        node.probe(
            Command.of("python3", "-Ic", Command.resource(FilesInUse.class, "in_use.py"))
                .withInput(JsonWriter.string(request)));
    return new FilesInUse(
        output.ok() && !output.stdout().contains(Output.CUT),
        Set.copyOf(output.stdout().lines().toList()));
  }

  private static List<String> configs(Node head) {
    BatchRead batch = BatchRead.of(head, List.of(CONFIGS));
    return batch.paths(CONFIGS).stream().map(batch::text).toList();
  }
}
