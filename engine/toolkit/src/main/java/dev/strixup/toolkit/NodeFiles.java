package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import java.util.List;
import java.util.Optional;

/** Reads and writes whole text files on a node. A relative path starts at the user's home. */
public final class NodeFiles {
  private static final int ABSENT = 44;

  /** The files of the SSH user. */
  public static final NodeFiles USER = new NodeFiles(false);

  /** Any file, through sudo. */
  public static final NodeFiles ROOT = new NodeFiles(true);

  /** A file's permissions in octal, as {@code stat} prints them, and its text. */
  public record Content(String mode, String text) {}

  private final boolean root;

  private NodeFiles(boolean root) {
    this.root = root;
  }

  /** The file's text, or empty if it does not exist. */
  public Optional<String> read(Node node, String path) {
    return stat(node, path).map(Content::text);
  }

  public Optional<Content> stat(Node node, String path) {
    Output output = node.probe(owned(Command.script(NodeFiles.class, "read-file.sh", path)));
    if (output.exitCode() == ABSENT) {
      return Optional.empty();
    }
    if (!output.ok()) {
      throw new StepFailure(
          new Problem(
              "Cannot read " + path, output.stderr().strip(), "Make it a readable regular file."));
    }
    if (output.stdout().contains(Output.CUT)) {
      throw new StepFailure(new Problem(path + " is too large to read", "", "Shorten it."));
    }
    int end = output.stdout().indexOf('\n');
    return Optional.of(
        new Content(output.stdout().substring(0, end), output.stdout().substring(end + 1)));
  }

  /** A line with the mode and a line with the checksum of each file that can be read. */
  List<String> fingerprints(Node node, List<String> paths) {
    Command command = Command.script(NodeFiles.class, "fingerprints.sh").with(paths);
    return node.probe(owned(command)).stdout().lines().toList();
  }

  /**
   * Replaces the file atomically, creating its folders, and syncs it so that it survives a power
   * cut.
   */
  public Command write(String path, String mode, String text) {
    return owned(Command.script(NodeFiles.class, "write-file.sh", path, mode).withInput(text));
  }

  public Command delete(String path) {
    return owned(Command.of("rm", "-f", "--", path));
  }

  private Command owned(Command command) {
    return root ? command.asRoot() : command;
  }
}
