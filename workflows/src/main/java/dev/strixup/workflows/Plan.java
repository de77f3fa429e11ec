package dev.strixup.workflows;

import java.util.List;

/**
 * What a run is to reach.
 *
 * @param nodes names, the head's first; everything else counts nodes by their place here
 * @param steps each after its predecessors
 * @param manifest addresses and settings, which only the worker reads
 * @param digest names the manifest, so that a call need not repeat it
 * @param seal proves to the worker that the owner gave this manifest to this run
 */
public record Plan(
    List<String> nodes, List<Entry> steps, String manifest, String digest, String seal) {

  /**
   * One step.
   *
   * @param sources the predecessors whose facts it reads
   */
  public record Entry(String id, List<Integer> nodes, List<String> after, List<String> sources) {}
}
