package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds folders that the user cannot write to, such as those that `sudo` leaves in the home folder.
 */
public final class Ownership {
  private static final int FIELDS = 5;

  private Ownership() {}

  /**
   * Returns the problems that prevent writing to the folders, which need not exist yet. Each cause
   * is listed once.
   */
  public static List<Problem> problem(Node node, String... folders) {
    String[] fields =
        node.probe(Command.script(Ownership.class, "unwritable.sh", folders)).stdout().split("\0");
    List<Problem> problems = new ArrayList<>();
    for (int at = 0; at + FIELDS <= fields.length; at += FIELDS) {
      problems.add(
          explain(fields[at], fields[at + 1], fields[at + 2], fields[at + 3], fields[at + 4]));
    }
    return problems.stream().distinct().toList();
  }

  private static Problem explain(
      String kind, String path, String owner, String user, String wanted) {
    String belongs = "%s belongs to %s, so %s cannot write there".formatted(path, owner, user);
    return switch (kind) {
      case "no-folder" ->
          new Problem(
              path + " must be a folder, and is a file or a link that leads nowhere",
              "",
              "Mount the disk that the link points to, or move the file or link aside.");
      case "read-only" ->
          new Problem(
              path + " is on a file system that is mounted read-only",
              "",
              "Mount it for writing. If it should be writable already, see `journalctl -k` for"
                  + " disk errors.");
      case "mode" ->
          new Problem(
              "The mode of %s keeps its owner, %s, from writing there".formatted(path, owner),
              "",
              run(Command.of("chmod", "u+rwx", path)));
      case "above" ->
          new Problem(belongs, "", run(Command.of("install", "-d", "-o", user, wanted).asRoot()));
      default ->
          new Problem(belongs, "", run(Command.of("chown", "-R", user + ":", path).asRoot()));
    };
  }

  private static String run(Command command) {
    return "On the node, run:\n" + command;
  }
}
