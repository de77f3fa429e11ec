package dev.strixup.runtime.placement;

import dev.strixup.api.Scope;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Models;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The placement of an earlier state's servers, using the node names of the current file. */
record EarlierPlacement(Optional<Cluster> state, Cluster file) {

  /** Returns this replica's earlier placement, if the file still lists all its nodes. */
  Optional<Scope> of(Scope server) {
    return state.stream()
        .flatMap(old -> old.scopes().stream())
        .filter(old -> old.label().equals(server.label()))
        .filter(old -> old.nodes().stream().allMatch(node -> renamed(node).isPresent()))
        .map(this::renamed)
        .findFirst();
  }

  /** Returns the earlier servers, each limited to the nodes that the file still lists. */
  Stream<Scope> servers() {
    return state.stream().flatMap(old -> old.scopes().stream()).map(this::renamed);
  }

  Map<String, Long> room() {
    Map<String, Long> room = new HashMap<>();
    state
        .map(Cluster::placement)
        .ifPresent(
            old ->
                old.room()
                    .forEach(
                        (node, bytes) -> renamed(node).ifPresent(now -> room.put(now, bytes))));
    return room;
  }

  /** Whether the settings that determine a model's size are unchanged. */
  boolean hasSameSize(String model) {
    Models now = Models.of(file);
    return state
        .map(Models::of)
        .filter(old -> old.sections(model).equals(now.sections(model)))
        .filter(old -> old.settings(model).memoryGib().equals(now.settings(model).memoryGib()))
        .isPresent();
  }

  private Scope renamed(Scope old) {
    return old.on(old.nodes().stream().flatMap(node -> renamed(node).stream()).toList());
  }

  private Optional<String> renamed(String node) {
    return state.stream()
        .flatMap(old -> old.nodes().stream())
        .filter(member -> member.name().equals(node))
        .flatMap(member -> file.nodes().stream().filter(member::sameLogin))
        .map(Cluster.Member::name)
        .findFirst();
  }
}
