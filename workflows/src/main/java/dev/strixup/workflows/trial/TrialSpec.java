package dev.strixup.workflows.trial;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.workflows.tune.SearchSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run must do. Its manifests are read only by the worker. The signature covers its JSON, so
 * a new field must be left out while it has its default.
 *
 * @param digest identifies the new state, whatever versions it is pinned to
 * @param next the new state's manifest
 * @param back the last good state's manifest; empty if it equals the new one, or there is none
 * @param displacing the steps that replace the previous server
 * @param leastSpeed the percentage of its speed that the model must keep; if null, the bring-up is
 *     the only proof
 * @param recorded whether the record already has the new state as the last good one, so that there
 *     is probably nothing to do
 * @param search what to try before the new state is brought up
 * @param seal the signature that proves to the worker that the owner gave this spec to this run
 */
public record TrialSpec(
    String digest,
    String next,
    String back,
    Retreat retreat,
    List<String> displacing,
    @Nullable Integer leastSpeed,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean recorded,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SearchSpec search,
    String seal) {

  /** When the last good state is restored, and what the run does after a failure. */
  public enum Retreat {
    /** Never restore. The run parks. */
    NEVER,
    /** Never restore. The run fails, since nothing would be gained by resuming it. */
    FAIL,
    /**
     * The new state is the last good one, so restore only if a cancellation leaves the server down.
     */
    IF_CANCELLED,
    /** Restore only if the old service is gone. Either way the run parks, and can be resumed. */
    IF_DOWN,
    /** Restore after any failure. The run then ends. */
    ALWAYS;

    boolean isFinal() {
      return this == FAIL || this == ALWAYS;
    }
  }

  /** The bring-ups that a spec allows. */
  public enum Stage {
    /**
     * The new state, applied so that a reboot undoes any change that may keep a node from starting.
     */
    ON_TRIAL("try", "trying the new versions"),
    NEXT("steps", "running the steps"),
    BACK("restore", "restoring the last good state");

    private final String word;
    private final String words;

    Stage(String word, String words) {
      this.word = word;
      this.words = words;
    }

    /** The suffix of the id of the child that runs this stage. */
    String word() {
      return word;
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

  public String manifest(Stage stage) {
    return stage == Stage.BACK && !back.isEmpty() ? back : next;
  }

  public TrialSpec sealed(String with) {
    return new TrialSpec(
        digest, next, back, retreat, displacing, leastSpeed, recorded, search, with);
  }
}
