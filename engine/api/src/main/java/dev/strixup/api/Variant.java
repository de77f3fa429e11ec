package dev.strixup.api;

import java.util.Map;

/**
 * One change to a model's settings that {@code tune} may try.
 *
 * @param order the position of the changed setting in the order in which settings are tried.
 *     Variants with the same value are alternatives to each other
 * @param label the change in a few words, such as {@code micro-batch 1024}
 * @param settings the keys to replace, and their new values: strings, or lists or maps of strings.
 *     The serving engine's own keys are plain names; another module's are written as {@code
 *     module.key}
 */
public record Variant(int order, String label, Map<String, Object> settings) {
  public Variant {
    settings = Map.copyOf(settings);
  }
}
