package dev.strixup.api;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the commands other than {@code apply} need to know about the thing that a module manages. A
 * module provides at most one subject, as a service alongside its steps. Its methods only read.
 */
public interface Subject<S> {
  /** The settings record that the module's steps name. */
  Class<S> settings();

  /**
   * Checks the settings against the nodes' names, for {@code validate}.
   *
   * @return fields to report about the file, such as the model
   * @throws InvalidSetting if the settings do not suit these nodes
   */
  default Map<String, String> validate(S settings, List<String> nodeNames) {
    return Map.of();
  }

  /**
   * The TCP ports that the module's services listen on. A cluster file that uses a port twice is
   * rejected.
   *
   * @return each port by its setting's key, such as {@code port}, or by a short description if no
   *     setting controls it, such as {@code the supervisor}
   */
  default Map<String, Integer> ports(S settings) {
    return Map.of();
  }

  /**
   * Returns one node's current state, for {@code status}. The inspection has no facts. Leave a
   * numeric cell empty if its value cannot be read; it is then null in JSON.
   */
  default List<Table> status(Inspection<S> inspection) {
    return List.of();
  }

  /**
   * Returns the exact versions that the settings resolved to on one node, such as an image's
   * digest. The keys are shown to users, and must differ from those of other modules. A run that
   * rolls back receives these values through {@link Inspection#version}.
   */
  default Map<String, String> versions(Inspection<S> inspection) {
    return Map.of();
  }

  /** Returns the newer versions that {@code upgrade} could install on one node. */
  default Upgrade newer(Inspection<S> inspection, Upgrade.Part part) {
    return Upgrade.NONE;
  }

  /**
   * The module's model server, if it has one. A module with a model server is the cluster's serving
   * engine.
   */
  default Optional<ModelServer<S>> modelServer() {
    return Optional.empty();
  }

  /** The module's entrance, if clients reach the model server through it. */
  default Optional<Entrance<S>> entrance() {
    return Optional.empty();
  }

  /**
   * The services whose output {@code logs} can show. By default it shows the serving engine's first
   * service, or else the last module's.
   */
  default List<Log> logs(S settings, int lines, boolean follow) {
    return List.of();
  }

  /** The module's storage, if it fetches or builds large items. The inspection has no facts. */
  default Optional<Storage> storage(Inspection<S> inspection) {
    return Optional.empty();
  }

  /** A serving engine's advice on choosing a model, if it has any. */
  default Optional<ModelGuide> modelGuide() {
    return Optional.empty();
  }

  /**
   * What {@code init} should write in this module's section, based on what it finds on the nodes.
   */
  default Proposal propose(List<Node> nodes) {
    return new Proposal(List.of(), Map.of());
  }

  /**
   * A service's name, its nodes, and the command that prints its log. {@code logs --since} works
   * only if the command is {@code journalctl}.
   */
  record Log(String service, Targets targets, Command command) {}

  /**
   * A part of a new cluster file.
   *
   * @param comments what was found, one line each
   * @param settings keys and their values; leave out what is discovered again on each run
   */
  record Proposal(List<String> comments, Map<String, String> settings) {
    public Proposal {
      comments = List.copyOf(comments);
      settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }
  }
}
