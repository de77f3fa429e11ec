package dev.strixup.api;

import java.util.List;

/**
 * One server of one of a cluster's several models. The steps of a per-model module run once for
 * each, and see only its nodes, the first of which is their head. A settings record gets it through
 * a component of the type {@code Optional<Scope>}, which is no key of the cluster file.
 *
 * @param model the name that clients ask for
 * @param replica from 1
 * @param number from 1. No other server of the cluster has it, and it changes only if this one
 *     moves or is resized on a full node, so units, ports and jobs can be named after it
 * @param nodes their names
 * @param bytesPerNode the memory that it may take on each of them
 * @param share the same as a share of a node's whole memory, from 0 to 1
 * @param idleSeconds how long an on-demand model stays loaded without a request; 0 for ever
 * @param task chat, embedding or rerank; empty if the model's files are to tell
 */
public record Scope(
    String model,
    int replica,
    int number,
    List<String> nodes,
    long bytesPerNode,
    double share,
    boolean onDemand,
    long idleSeconds,
    String task) {

  public Scope {
    nodes = List.copyOf(nodes);
  }

  /** The model's name, with the number of a replica after the first. */
  public String label() {
    return replica == 1 ? model : model + "+" + replica;
  }

  public Scope on(List<String> otherNodes) {
    return new Scope(
        model, replica, number, otherNodes, bytesPerNode, share, onDemand, idleSeconds, task);
  }
}
