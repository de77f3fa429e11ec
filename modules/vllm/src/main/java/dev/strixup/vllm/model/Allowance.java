package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import java.util.Optional;

/**
 * What the defaults add to the settings, which depends on the nodes' memory. {@link ModelFit}
 * chooses it.
 *
 * @param context a longer one than the usual; 0 for none
 * @param graphs whether vLLM captures graphs, if the recipe does not say
 */
public record Allowance(long context, boolean graphs) {
  public static final Allowance NONE = new Allowance(0, false);

  /** The step uses the engine's {@code allowanceFact}. */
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
