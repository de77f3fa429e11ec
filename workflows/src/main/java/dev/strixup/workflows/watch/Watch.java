package dev.strixup.workflows.watch;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/**
 * One check of a watched cluster; a schedule starts it. It carries only the cluster's name, since
 * the watch's settings and the webhook are stored in the state folder.
 */
@WorkflowInterface
public interface Watch {
  String TYPE = "Watch";

  /** The schedule's id. No cluster's name has a colon. */
  static String id(String cluster) {
    return cluster + ":watch";
  }

  /** Returns a one-line summary of the check. */
  @WorkflowMethod(name = TYPE)
  String run(String cluster);
}
