package dev.strixup.api;

import java.util.List;
import java.util.Optional;

/**
 * A serving engine's advice on choosing a model, for {@code models} and {@code init}. A module
 * provides it through {@link Subject#modelGuide}, and that module's section must accept a model
 * under the key {@code model}. The guide must work without a cluster file and without a network.
 */
public interface ModelGuide {
  /** The recommended models that fit these nodes, or all of them if there are no nodes. */
  List<Recommended> recommended(List<Node> nodes);

  /**
   * Whether the name shows that the model needs this engine. A model that no engine claims goes to
   * the default one.
   */
  default boolean claims(String model) {
    return false;
  }

  /**
   * Lines of YAML with the settings that users usually add next. They are written into the section
   * as comments.
   */
  default List<String> nextSettings() {
    return List.of();
  }

  /**
   * A model that is known to work well.
   *
   * @param rank its position among the models of all engines; the lowest is the best
   * @param purpose such as coding, chat or embedding
   * @param tools whether it can call tools
   * @param starter whether {@code init} may choose it without being asked to
   * @param nodes the fewest nodes that it fits on, or 0 if there were no nodes to inspect
   */
  record Recommended(
      String model,
      int rank,
      String purpose,
      long weightBytes,
      boolean tools,
      boolean starter,
      int nodes,
      Optional<Speed> speed) {}

  /**
   * A published measurement.
   *
   * @param batched whether the speed is the total of many concurrent requests, rather than of one
   * @param source where it was published, and how it was measured
   */
  record Speed(double tokensPerSecond, boolean batched, String source) {}
}
