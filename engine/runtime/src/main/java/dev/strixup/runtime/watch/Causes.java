package dev.strixup.runtime.watch;

import dev.strixup.runtime.nodes.Diagnosis;
import java.util.regex.Pattern;

/** Names what an error is about, so that it is recognised when only its numbers have changed. */
final class Causes {
  /** The cause when the model does not answer, or its head is unreachable. */
  static final String SILENCE = "silence";

  /** Any word with a digit in it, and the words that come with amounts and times. */
  private static final Pattern CHANGING =
      Pattern.compile(
          "\\S*\\d\\S*|\\b(m?s|min|h|d|(second|minute|hour|day|week|byte|time)s?|[kKMGT]i?B|[AP]M"
              + "|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\\b");

  private Causes() {}

  static String of(Diagnosis.Item error) {
    if (error.step().equals(Health.REQUEST)) {
      return SILENCE;
    }
    String words = CHANGING.matcher(error.problem()).replaceAll("").replaceAll("\\W+", " ");
    return subject(error.node(), error.step()) + " " + words.strip();
  }

  /**
   * Returns the subject that a check must inspect to see the causes from this step on this node.
   */
  static String subject(String node, String step) {
    return node + " " + step;
  }

  static boolean isAbout(String cause, String subject) {
    return subject.equals(SILENCE) ? cause.equals(SILENCE) : cause.startsWith(subject + " ");
  }
}
