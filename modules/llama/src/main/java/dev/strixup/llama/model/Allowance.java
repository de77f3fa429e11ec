package dev.strixup.llama.model;

import dev.strixup.api.Inspection;
import java.util.Optional;

/**
 * The measured defaults that the nodes have enough memory for, on top of the settings. {@link
 * ModelFit} chooses them.
 *
 * @param context a context length above the usual default, or 0 to keep that default
 * @param speculates whether {@code speculation: auto} may follow the model's recipe
 * @param tableOnDisk whether the n-gram table is read from disk on demand
 */
public record Allowance(long context, boolean speculates, boolean tableOnDisk) {
  public static final Allowance NONE = new Allowance(0, false, false);
  static final Allowance SPECULATION = new Allowance(0, true, false);
  static final Allowance TABLE_ON_DISK = new Allowance(0, false, true);

  /** Reads the allowance. The calling step must declare that it uses {@code allowanceFact}. */
  public static Allowance of(Inspection<?> inspection) {
    return inspection
        .findFact(inspection.head(), LlamaEngine.INSTANCE.allowanceFact())
        .map(fact -> fact.split(" ", -1))
        .map(
            words ->
                new Allowance(
                    Long.parseLong(words[0]),
                    Boolean.parseBoolean(words[1]),
                    Boolean.parseBoolean(words[2])))
        .orElse(NONE);
  }

  /** Returns the largest allowance that one of several models can get on this many nodes. */
  public static Allowance beforePlacement(int nodes) {
    return nodes == 1 ? SPECULATION : NONE;
  }

  Allowance withContext(long tokens) {
    return new Allowance(tokens, speculates, tableOnDisk);
  }

  Optional<String> fact() {
    return equals(NONE)
        ? Optional.empty()
        : Optional.of(context + " " + speculates + " " + tableOnDisk);
  }
}
