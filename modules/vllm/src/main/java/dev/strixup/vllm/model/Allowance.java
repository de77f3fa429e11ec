package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import java.util.Optional;

/**
 * The measured defaults that the nodes have enough memory for, on top of the settings. {@link
 * ModelFit} chooses them.
 *
 * @param context a context length above the usual default, or 0 to keep that default
 * @param graphs whether vLLM captures graphs, unless the recipe decides that
 */
public record Allowance(long context, boolean graphs) {
  public static final Allowance NONE = new Allowance(0, false);

  /** Reads the allowance. The calling step must declare that it uses {@code allowanceFact}. */
  public static Allowance of(Inspection<?> inspection) {
    return inspection
        .findFact(inspection.head(), VllmEngine.INSTANCE.allowanceFact())
        .map(fact -> fact.split(" ", -1))
        .map(words -> new Allowance(Long.parseLong(words[0]), Boolean.parseBoolean(words[1])))
        .orElse(NONE);
  }

  Optional<String> fact() {
    return equals(NONE) ? Optional.empty() : Optional.of(context + " " + graphs);
  }
}
