package dev.strixup.api;

import java.util.List;
import java.util.function.IntToLongFunction;

/** What a serving engine knows of a model's size, so that several models can be placed. */
public interface Sizing<S> {
  /** The numbers of nodes that these settings allow, up to {@code most}, the smallest first. */
  List<Integer> nodeCounts(S settings, int most);

  /**
   * The memory that the model would take on each node, for each number of nodes. The inspection has
   * no facts, and its head is only a place from which to ask.
   *
   * @throws StepFailure if the model's size cannot be learnt
   */
  IntToLongFunction bytesPerNode(Inspection<S> inspection);

  /** All the memory that a node could give to models, once it is set up. */
  long memory(Node node);
}
