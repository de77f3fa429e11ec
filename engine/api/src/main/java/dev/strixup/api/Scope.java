package dev.strixup.api;

import java.util.List;

/**
 * One model server in a cluster with several models. The steps of a per-model module run once for
 * each server and see only that server's nodes, the first of which is their head. To receive the
 * scope, a settings record declares a component of type {@code Optional<Scope>}. That component is
 * not a key in the cluster file.
 *
 * @param model the name that clients ask for
 * @param replica the replica's number, starting at 1
 * @param number the server's number, starting at 1. It is unique in the cluster, and changes only
 *     if the server moves or is resized on a full node, so units, ports and jobs can be named after
 *     it
 * @param nodes the names of the server's nodes
 * @param bytesPerNode the memory that the server may use on each node
 * @param share that memory as a fraction of a node's total memory, from 0 to 1
 * @param idleSeconds how long an on-demand model stays loaded without a request; 0 means no limit
 * @param task chat, embedding or rerank; empty if the model's files determine the task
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

  /** The model's name, followed by the replica's number for every replica except the first. */
  public String label() {
    return replica == 1 ? model : model + "+" + replica;
  }

  public Scope on(List<String> otherNodes) {
    return new Scope(
        model, replica, number, otherNodes, bytesPerNode, share, onDemand, idleSeconds, task);
  }
}
