package dev.strixup.workflows.tune;

import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.Conversation;

/** The result of restarting the server with a candidate, checking its answers and measuring it. */
public sealed interface Round {
  /** The candidate answers as well as the file's own settings do. */
  record Measured(Conversation conversation) implements Round {}

  /** The candidate's answers have a fault that the answers with the file's own settings do not. */
  record Wrong(StoredProblem problem) implements Round {}

  /** The server did not start, or it crashed or hung. */
  record Failed(StoredProblem problem) implements Round {}

  /**
   * The time is up, or the run is cancelled or superseded. That says nothing about the candidate.
   */
  record Stopped() implements Round {}
}
