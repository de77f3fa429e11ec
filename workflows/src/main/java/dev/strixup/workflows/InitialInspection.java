package dev.strixup.workflows;

import java.util.List;

/**
 * The result of the activity that starts a pass. It inspects steps in the order of the plan for as
 * long as all are satisfied, so a cluster with nothing to change costs one call, whatever its size.
 *
 * @param sights the inspections, each after those of its predecessors. A step that is missing here
 *     is inspected by its own call
 */
public record InitialInspection(List<Inspected> sights) {
  /** The activity's type. */
  public static final String TYPE = "inspect all steps";

  /** The activity's type in the histories of strixup 0.1.0. */
  static final String EARLIER_TYPE = "sweep";

  /** One inspection of one step on one node; times are epoch milliseconds. */
  public record Inspected(String step, String node, long startedAt, long millis, Outcome outcome) {}
}
