package dev.strixup.gateway;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Placement;
import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.StepFailure;
import dev.strixup.containers.Container;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The file that tells the scheduler which models run where, and the links service which nodes to
 * connect to.
 */
final class ModelsFile {
  /** The file for {@code ssh -F}, with which a node reaches the others on the fabric. */
  static final String SSH_CONFIG = "host.ssh-config";

  private ModelsFile() {}

  /**
   * Returns the file's text. The calling step must declare that it uses {@link #SSH_CONFIG} and
   * {@link Container#ADDRESS}.
   */
  static String text(Inspection<GatewaySettings> inspection) {
    Placement placement =
        inspection.settings().placement().orElse(new Placement(List.of(), Map.of()));
    List<String> heads =
        otherHeads(inspection).stream()
            .map(node -> fact(inspection, node, Container.ADDRESS))
            .toList();
    return SettingsFiles.json(
        Map.of(
            "servers",
            placement.servers().stream().map(it -> List.of(it.number(), fields(it))).toList(),
            "room",
            placement.room(),
            "heads",
            heads,
            "sshConfig",
            heads.isEmpty() ? "" : fact(inspection, inspection.head(), SSH_CONFIG)));
  }

  /** The nodes, other than the cluster's head, that are the head of a server. */
  static List<Node> otherHeads(Inspection<GatewaySettings> inspection) {
    List<String> names =
        inspection.settings().placement().stream()
            .flatMap(placement -> placement.servers().stream())
            .map(server -> server.nodes().get(0))
            .toList();
    return inspection.peers().stream().filter(node -> names.contains(node.name())).toList();
  }

  private static Map<String, Object> fields(Scope server) {
    return new TreeMap<>(
        Map.of(
            "model", server.model(),
            "nodes", server.nodes(),
            "bytes", server.bytesPerNode(),
            "on_demand", server.onDemand(),
            "idle_seconds", server.idleSeconds()));
  }

  private static String fact(Inspection<?> inspection, Node node, String name) {
    return inspection
        .findFact(node, name)
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "The gateway needs SSH over the fabric to reach models on other nodes",
                        "",
                        "Add host and network to modules.")));
  }
}
