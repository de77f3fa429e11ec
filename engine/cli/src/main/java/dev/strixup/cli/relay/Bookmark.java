package dev.strixup.cli.relay;

import java.util.List;

/**
 * How far a command has followed its run.
 *
 * @param run the run's id
 * @param digest the digest of the file that the command submitted to the run, or empty
 * @param command the command that reattaches to this kind of run
 * @param file the cluster file, as the user named it
 * @param lastEvent the number of the last event that was shown
 */
public record Bookmark(
    String cluster,
    String workflowId,
    String run,
    String digest,
    String command,
    String file,
    int lastEvent) {

  public Bookmark at(int event) {
    return new Bookmark(cluster, workflowId, run, digest, command, file, event);
  }

  List<String> words() {
    return List.of(cluster, workflowId, run, digest, command, file, Integer.toString(lastEvent));
  }

  static Bookmark of(List<String> words) {
    return new Bookmark(
        words.get(0),
        words.get(1),
        words.get(2),
        words.get(3),
        words.get(4),
        words.get(5),
        Integer.parseInt(words.get(6)));
  }
}
