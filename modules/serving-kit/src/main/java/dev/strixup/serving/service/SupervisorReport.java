package dev.strixup.serving.service;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Problem;
import java.util.Optional;

/** The status that a node's supervisor reports. */
public record SupervisorReport(JsonObject fields) {
  /** How long the ranks may take to find each other. */
  public static final int SECONDS_TO_GATHER = 180;

  /** One of waiting, checking, loading, probing, serving, backing-off, unloading and unloaded. */
  public String phase() {
    return text("phase");
  }

  /** Whether the server is running and its answers passed the check, so that clients may use it. */
  public boolean open() {
    return phase().equals("serving") && text("doubt").isEmpty();
  }

  public boolean onDemand() {
    return fields.getBoolean("onDemand");
  }

  /** Whether an on-demand server has no model loaded, and did not fail when it last tried. */
  public boolean resting() {
    return phase().startsWith("unload") && failures() == 0;
  }

  /** Returns the server's answer from the last time that it loaded with its current settings. */
  public Optional<JsonObject> proof() {
    return Optional.ofNullable(fields.getObject("proof"));
  }

  public String text(String field) {
    return fields.getString(field, "");
  }

  /** The time spent in this phase. */
  public long seconds() {
    return fields.getLong("seconds");
  }

  /** The starts that have failed since the server last served. */
  public int failures() {
    return fields.getInt("failures");
  }

  /**
   * Whether the server is still starting normally. One failed start is tolerated. Loading has no
   * time limit here, because the supervisor itself ends a load that hangs.
   */
  public boolean starting() {
    return failures() <= 1
        && switch (phase()) {
          case "waiting" -> seconds() < SECONDS_TO_GATHER;
          case "checking", "loading", "probing" -> true;
          default -> false;
        };
  }

  /** Why the last round ended. */
  public Optional<Problem> failure() {
    return Optional.ofNullable(fields.getObject("failure"))
        .map(
            failure ->
                new Problem(
                    failure.getString("problem", "")
                        + " (on "
                        + failure.getString("node", "")
                        + ")",
                    failure.getString("evidence", ""),
                    failure.getString("remedy", "")));
  }
}
