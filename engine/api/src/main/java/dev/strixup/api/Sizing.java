package dev.strixup.api;

import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * A serving engine's estimates of a model's memory needs, used to place several models on nodes.
 */
public interface Sizing<S> {
  /** The node counts that these settings allow, up to {@code most}, in ascending order. */
  List<Integer> nodeCounts(S settings, int most);

  /**
   * Returns a function from the number of nodes to the memory that the model would use on each. The
   * inspection has no facts, and its head serves only as a place to run queries.
   *
   * @throws StepFailure if the model's size cannot be determined
   */
  IntToLongFunction bytesPerNode(Inspection<S> inspection);

  /** The total memory that a node could give to models, once it is set up. */
  long memory(Node node);
}
