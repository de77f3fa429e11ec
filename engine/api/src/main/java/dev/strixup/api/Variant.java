package dev.strixup.api;

import java.util.Map;

/**
 * One change to a model's settings that {@code tune} may try.
 *
 * @param order the place of the thing that it changes, in the order in which they are tried.
 *     Variants of one order are alternatives to each other
 * @param label the change in a few words, such as {@code micro-batch 1024}
 * @param settings the keys that it replaces, with texts, or lists or maps of texts: the engine's
 *     own by their names, and another module's as {@code module.key}
 */
public record Variant(int order, String label, Map<String, Object> settings) {
  public Variant {
    settings = Map.copyOf(settings);
  }
}
