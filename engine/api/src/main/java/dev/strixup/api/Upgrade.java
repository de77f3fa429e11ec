package dev.strixup.api;

import java.util.List;
import java.util.Map;

/**
 * The versions that one node could be upgraded to.
 *
 * @param versions the versions that are newer than the node's, with the keys of {@link
 *     Subject#versions}
 * @param warnings what the user should know before confirming
 */
public record Upgrade(Map<String, String> versions, List<Problem> warnings) {
  public static final Upgrade NONE = new Upgrade(Map.of(), List.of());

  /** What the user wants upgraded. */
  public enum Part {
    IMAGE,
    SYSTEM
  }

  public Upgrade {
    versions = Map.copyOf(versions);
    warnings = List.copyOf(warnings);
  }
}
