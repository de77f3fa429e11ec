package dev.strixup.runtime.nodes;

import static java.util.stream.Collectors.toMap;

import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.runtime.trust.Secrets;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Connections;
import dev.strixup.ssh.Refusal;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster's manifest, together with the connections and credentials for its nodes. */
public record ClusterAccess(Manifest manifest, Connections connections, SecretHandover handover) {
  private static final String APPROVE =
      "Name it in the cluster file, or run the command in a terminal and approve it.";

  public ClusterAccess {
    handover.secrets().shownAnyway(manifest.cluster().words());
  }

  public Cluster cluster() {
    return manifest.cluster();
  }

  public Connection connect(int node) {
    return connect(cluster().nodes().get(node));
  }

  public Connection connect(Cluster.Member node) {
    if (!node.resolved()) {
      throw new Refusal(
          Refusal.Kind.CONFIGURATION,
          new Problem(
              "The cluster's record names the node %s, which no cluster file on this computer does"
                  .formatted(node.endpoint().destination()),
              "",
              APPROVE));
    }
    return connections.to(node.endpoint());
  }

  /** Returns access to another state of the cluster, over the same connections. */
  public ClusterAccess to(Cluster other) {
    return to(Manifest.of(other));
  }

  public ClusterAccess to(Manifest other) {
    return new ClusterAccess(other, connections, handover);
  }

  /** Returns access to one server's view of the cluster, over the same connections. */
  public ClusterAccess in(Scope scope) {
    return to(manifest.with(cluster().in(scope)));
  }

  /** Returns the view of the cluster that the step with this id sees. */
  public ClusterAccess forStep(String id) {
    return cluster().scopeOf(id).map(this::in).orElse(this);
  }

  /** The whole cluster, and then each of its {@link #servers}. Each has modules of its own. */
  public List<ClusterAccess> views() {
    return Stream.concat(Stream.of(this), cluster().scopes().stream().map(this::in)).toList();
  }

  /** Returns a view for each server under {@code models}, or just this access if there are none. */
  public List<ClusterAccess> servers() {
    List<ClusterAccess> views = views();
    return views.size() == 1 ? views : views.subList(1, views.size());
  }

  public Secrets secrets() {
    return handover.secrets();
  }

  public String reveal(Secret secret) {
    if (!cluster().mayRead(secret)) {
      throw new StepFailure(
          new Problem(
              "The cluster's record names a secret in %s, which no cluster file on this computer does"
                  .formatted(secret.reference()),
              "",
              APPROVE));
    }
    return handover.reveal(secret);
  }

  public List<Integer> nodeIndexes() {
    return IntStream.range(0, cluster().nodes().size()).boxed().toList();
  }

  /** A module's settings, as the given record. */
  public <S> S settings(String module, Class<S> type) {
    Binder binder = cluster().binder();
    try {
      S settings = binder.bind(type, cluster().section(module), module);
      binder.secrets().stream().filter(cluster()::mayRead).forEach(handover::find);
      return settings;
    } catch (Mistake mistake) {
      throw new StepFailure(
          new Problem(
              "The bundle that is now installed refuses this run's settings",
              String.valueOf(mistake.getMessage()),
              "Fix the cluster file and run strixup apply, or install another bundle."));
    }
  }

  /** Each node's current boot id, keyed by node name. */
  public Map<String, String> boots() {
    return nodeIndexes().stream()
        .collect(toMap(cluster().nodeNames()::get, node -> connect(node).bootId()));
  }
}
