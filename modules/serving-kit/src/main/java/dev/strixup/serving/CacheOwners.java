package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Ownership;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds ownership problems that keep the user from adding a model to a cache, such as files left by
 * a rootful container.
 */
public final class CacheOwners {
  private CacheOwners() {}

  public static List<Problem> problems(Node node, HubCache cache, String id) {
    List<Problem> outermost = Ownership.problem(node, cache.folder());
    if (!outermost.isEmpty()) {
      return outermost;
    }
    List<Problem> problems = new ArrayList<>(inTree(node, cache.repository(id)));
    // Only the head runs the hub's client, which takes the locks.
    if (node.isHead()) {
      List<Problem> locks = inTree(node, cache.locks(id));
      problems.addAll(locks.isEmpty() ? foreignLock(node, cache.locks(id)) : locks);
    }
    return problems;
  }

  private static List<Problem> inTree(Node node, String root) {
    Command find =
        Command.of("find", "-H", root, "-type", "d", "!", "-writable", "-prune", "-print");
    Stream<String> closed = node.probe(find).stdout().lines();
    return Ownership.problem(node, Stream.concat(Stream.of(root), closed).toArray(String[]::new));
  }

  private static List<Problem> foreignLock(Node node, String folder) {
    Command find =
        Command.of("find", "-H", folder, "-type", "f", "!", "-writable")
            .with("-printf", "%p belongs to %u\\n", "-quit");
    String found = node.probe(find).text();
    if (found.isEmpty()) {
      return List.of();
    }
    String user = node.read(Command.of("id", "-un")).strip();
    return List.of(
        new Problem(
            found + ", so " + user + " cannot take that lock",
            "",
            "On the node, run:\n" + Command.of("chown", "-R", user + ":", folder).asRoot()));
  }
}
