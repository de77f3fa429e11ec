package dev.strixup.workflows.tune;

import java.util.Map;
import java.util.TreeMap;

/**
 * Settings to try.
 *
 * @param order the position of the setting that it varies. Candidates with the same value are
 *     alternatives
 * @param label a description of everything that it changes in the cluster file
 * @param settings the keys that it replaces: the engine's own, or another module's as {@code
 *     module.key}
 * @param seal the signature that proves that the worker proposed this candidate; empty if the spec
 *     lists it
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
