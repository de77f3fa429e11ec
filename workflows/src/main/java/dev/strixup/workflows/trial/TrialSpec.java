package dev.strixup.workflows.trial;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a trial is to do. Its manifests are read only by the worker.
 *
 * @param digest names the new state, whatever versions it is held to
 * @param next the new state's manifest
 * @param back the last good state's
 * @param displacing the steps that take the place of whatever served before
 * @param leastSpeed the per cent of its speed that the model must keep; without one, the bring-up
 *     is the only proof
 * @param seal proves to the worker that the owner gave all this to this trial
 */
public record TrialSpec(
    String digest,
    String next,
    String back,
    Retreat retreat,
    List<String> displacing,
    @Nullable Integer leastSpeed,
    String seal) {

  /** When a failure is taken back. */
  public enum Retreat {
    /** The trial parks. */
    NEVER,
    /** Only if the old service is gone. Either way the trial parks, and can be resumed. */
    IF_DOWN,
    /** And the trial then ends. */
    ALWAYS
  }

  /** The bring-ups that an order allows. */
  public enum Stage {
    /** The new state, in such a way that a reboot undoes what may keep a node from starting. */
    ON_TRIAL("trying the new state"),
    NEXT("bringing up the new state"),
    BACK("going back to the last good state");

    private final String words;

    Stage(String words) {
      this.words = words;
    }

    String words() {
      return words;
    }
  }

  public TrialSpec {
    requireNonNull(digest);
    requireNonNull(retreat);
    displacing = List.copyOf(displacing);
  }

  public TrialSpec sealed(String with) {
    return new TrialSpec(digest, next, back, retreat, displacing, leastSpeed, with);
  }
}
