package dev.strixup.workflows.tune;

import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.bench.Conversation;

/** What came of starting a candidate's server anew, checking its answers and measuring it. */
public sealed interface Round {
  /** It answers as well as the file's own settings do. */
  record Measured(Conversation conversation) implements Round {}

  /** Its answers have a fault that those of the file's own settings lack. */
  record Wrong(StoredProblem problem) implements Round {}

  /** It did not start, or it crashed or hung. */
  record Failed(StoredProblem problem) implements Round {}

  /** The time is up, or the run is cancelled or superseded. That says nothing of the candidate. */
  record Stopped() implements Round {}
}
