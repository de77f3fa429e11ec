package dev.strixup.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/**
 * The nodes and steps that a run must bring to the desired state.
 *
 * @param nodes the node names, starting with the head. Other fields refer to nodes by their index
 *     here
 * @param steps the steps, each after its predecessors
 * @param manifest addresses and settings, which only the worker reads
 * @param digest identifies the manifest, so that a call need not repeat it
 * @param seal the signature that proves to the worker that the owner gave this manifest to this run
 */
public record Plan(
    List<String> nodes, List<Entry> steps, String manifest, String digest, String seal) {

  /**
   * Hashes the order of work, so that the worker can verify that the workflow follows the signed
   * order.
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
     * Whether this entry is work that a run does once, such as stopping services for a restart,
     * rather than a state to maintain. Step ids contain a dot, and one-off ids do not.
     */
    public boolean oneOff() {
      return !id.contains(".");
    }
  }
}
