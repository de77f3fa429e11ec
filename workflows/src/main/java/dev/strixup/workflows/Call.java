package dev.strixup.workflows;

import java.util.List;

/**
 * The input of an activity. The activity's type is a step's id, or {@link #NODE} for what concerns
 * a node as a whole, or {@link InitialInspection#TYPE}.
 *
 * @param order the {@link Plan#order} that the workflow follows
 * @param changes for {@code APPLY}, those that the inspection found
 * @param bootId the boot id that the run last saw, or empty. If the node has rebooted since, the
 *     call does nothing
 * @param permit for {@code REBOOT}, the proof that a step asked for it in that boot
 */
public record Call(
    Verb verb,
    String digest,
    String seal,
    String order,
    int node,
    String nodeName,
    List<Facts> facts,
    List<StoredChange> changes,
    String bootId,
    String permit) {

  public static final String NODE = "node";

  /** What to do. */
  public enum Verb {
    INSPECT,
    /** Make the changes, if they are still needed, and inspect again. */
    APPLY,
    /** Inspect until the step no longer waits. */
    AWAIT,
    REBOOT,
    /** Only reach the node and report its boot id. */
    REACH,
    /** Inspect steps for as long as they are satisfied, and return an {@link InitialInspection}. */
    SWEEP,
    /**
     * Like {@link #SWEEP}, but after changes. It skips the {@linkplain Plan.Entry#oneOff one-off}
     * entries.
     */
    CONFIRM;

    public boolean sweeps() {
      return this == SWEEP || this == CONFIRM;
    }
  }

  static Call toStep(
      Verb verb, RunState run, int node, List<Facts> facts, List<StoredChange> changes) {
    return to(verb, run, node, facts, changes, "");
  }

  static Call toNode(Verb verb, RunState run, int node, String permit) {
    return to(verb, run, node, List.of(), List.of(), permit);
  }

  static Call toAll(RunState run) {
    Plan plan = run.plan;
    Verb verb = run.confirmations == 0 ? Verb.SWEEP : Verb.CONFIRM;
    return new Call(
        verb, plan.digest(), plan.seal(), run.order, -1, "all", List.of(), List.of(), "", "");
  }

  /** Creates a sweep for a run that has no bring-up. No other call uses the sweep's facts. */
  public static Call toAll(String seal) {
    return new Call(Verb.SWEEP, "", seal, "", -1, "all", List.of(), List.of(), "", "");
  }

  /** Returns the call with which a sweep inspects one node. */
  public Call inspecting(int index, String name, List<Facts> known) {
    return new Call(Verb.INSPECT, digest, seal, order, index, name, known, List.of(), "", "");
  }

  private static Call to(
      Verb verb,
      RunState run,
      int node,
      List<Facts> facts,
      List<StoredChange> changes,
      String permit) {
    Plan plan = run.plan;
    String name = plan.nodes().get(node);
    String bootId = run.boots.getOrDefault(name, "");
    return new Call(
        verb, plan.digest(), plan.seal(), run.order, node, name, facts, changes, bootId, permit);
  }

  /** The text shown beside the call's type, in the Temporal UI and in {@code history}. */
  public String summary() {
    return nodeName
        + ": "
        + switch (verb) {
          case INSPECT, SWEEP -> "inspect";
          case CONFIRM -> "confirm";
          case APPLY -> StoredChange.describe(changes);
          case AWAIT -> "wait";
          case REBOOT -> "reboot";
          case REACH -> "check the boot id";
        };
  }
}
