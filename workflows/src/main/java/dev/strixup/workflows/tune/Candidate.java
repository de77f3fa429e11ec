package dev.strixup.workflows.tune;

import java.util.Map;
import java.util.TreeMap;

/**
 * Settings to try.
 *
 * @param order that of the setting which it varies. Those of one order are alternatives
 * @param label all that it changes in the cluster file, in words
 * @param settings the keys that it replaces: the engine's own, or another module's as {@code
 *     module.key}
 * @param seal proves to the worker that the worker has proposed it; empty if the spec lists it
 */
public record Candidate(int order, String label, Map<String, Object> settings, String seal) {
  /** The cluster file's own settings. */
  public static final Candidate FILE = new Candidate(0, "the file's settings", Map.of(), "");

  public Candidate {
    settings = new TreeMap<>(settings);
  }

  public Candidate sealed(String with) {
    return new Candidate(order, label, settings, with);
  }
}
