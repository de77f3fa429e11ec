package dev.strixup.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * What a run is to reach.
 *
 * @param nodes names, the head's first; everything else counts nodes by their place here
 * @param steps each after its predecessors
 * @param manifest addresses and settings, which only the worker reads
 * @param digest names the manifest, so that a call need not repeat it
 * @param seal proves to the worker that the owner gave this manifest to this run
 */
public record Plan(
    List<String> nodes, List<Entry> steps, String manifest, String digest, String seal) {

  /**
   * Names an order of work, so that the worker can tell that the workflow follows the signed one.
   */
  public static String order(List<String> nodes, List<Entry> steps) {
    String text =
        nodes
            + steps.stream()
                .map(step -> step.id() + step.nodes() + step.after() + step.sources())
                .collect(joining("\n"));
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 16);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JRE has SHA-256", e);
    }
  }

  /**
   * One step.
   *
   * @param sources the predecessors whose facts it reads
   */
  public record Entry(String id, List<Integer> nodes, List<String> after, List<String> sources) {
    /**
     * Whether it is work that a run does once, such as stopping services for a restart, and not a
     * state that must hold. Only the ids of steps contain a dot.
     */
    public boolean oneOff() {
      return !id.contains(".");
    }
  }
}
