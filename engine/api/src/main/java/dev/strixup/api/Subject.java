package dev.strixup.api;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the commands other than {@code apply} need to know of a module's subject. A module offers at
 * most one, as a service beside its steps. It only reads.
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
   * The TCP ports that the module's services listen on. A cluster file that wants one port twice is
   * refused.
   *
   * @return each port by its setting's key, such as {@code port}, or by a short description if no
   *     setting moves it, such as {@code the supervisor}
   */
  default Map<String, Integer> ports(S settings) {
    return Map.of();
  }

  /**
   * What is live on one node now, for {@code status}. The inspection has no facts. Leave a number
   * empty if it cannot be read: in JSON it is then null.
   */
  default List<Table> status(Inspection<S> inspection) {
    return List.of();
  }

  /**
   * What the settings have come to on one node, such as an image's digest, by names that users read
   * and no other module has. A run that goes back is given these as {@link Inspection#version}.
   */
  default Map<String, String> versions(Inspection<S> inspection) {
    return Map.of();
  }

  /** What {@code upgrade} could move one node to. */
  default Upgrade newer(Inspection<S> inspection, Upgrade.Part part) {
    return Upgrade.NONE;
  }

  /** The module's model server, if it has one. That makes it the cluster's serving engine. */
  default Optional<ModelServer<S>> modelServer() {
    return Optional.empty();
  }

  /** The module's entrance, if clients reach the model server through it. */
  default Optional<Entrance<S>> entrance() {
    return Optional.empty();
  }

  /**
   * The services whose output {@code logs} can show. The default is the serving engine's first, or
   * else the last module's.
   */
  default List<Log> logs(S settings, int lines, boolean follow) {
    return List.of();
  }

  /** For a module that fetches or builds large things. The inspection has no facts. */
  default Optional<Storage> storage(Inspection<S> inspection) {
    return Optional.empty();
  }

  /** A serving engine's help with choosing a model, if it has any. */
  default Optional<ModelGuide> modelGuide() {
    return Optional.empty();
  }

  /** What {@code init} should write in this module's section, from a look at the nodes. */
  default Proposal propose(List<Node> nodes) {
    return new Proposal(List.of(), Map.of());
  }

  /**
   * A service's name, its nodes, and the command that prints its log. {@code logs --since} needs
   * that to be {@code journalctl}.
   */
  record Log(String service, Targets targets, Command command) {}

  /**
   * A part of a new cluster file.
   *
   * @param comments what was found, a line each
   * @param settings keys and their values; leave out what is discovered again on each run
   */
  record Proposal(List<String> comments, Map<String, String> settings) {
    public Proposal {
      comments = List.copyOf(comments);
      settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }
  }
}
