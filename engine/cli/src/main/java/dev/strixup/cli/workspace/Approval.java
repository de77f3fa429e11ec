package dev.strixup.cli.workspace;

import static java.util.function.Predicate.not;

import dev.strixup.api.Secret;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.Known;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.ssh.Destination;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Asks the user to approve nodes and secrets that only the cluster's record names. As with a host
 * key, {@code --yes} does not approve them.
 */
record Approval(CommandContext context, ClusterFile file) {

  /**
   * Returns whether the user approved anything. The approval takes effect when the record is next
   * read.
   */
  boolean ask(RecordView view, List<Cluster> states) {
    if (!context.terminal().keyboard()) {
      return false;
    }
    List<Destination> nodes =
        states.stream()
            .flatMap(state -> state.nodes().stream())
            .filter(node -> !node.resolved())
            .flatMap(node -> Destination.parse(node.endpoint().destination()).stream())
            .distinct()
            .toList();
    List<Secret> secrets =
        states.stream()
            .flatMap(
                state ->
                    new StoredCluster(state)
                        .secrets(context.modules()).stream().filter(not(state::mayRead)))
            .distinct()
            .toList();
    if ((nodes.isEmpty() && secrets.isEmpty())
        || !context.terminal().agrees(question(nodes, secrets))) {
      return false;
    }
    Known known = view.known();
    Stream<Cluster.Member> resolved =
        nodes.stream().map(node -> new Cluster.Member(node.host(), file.sshConfig().resolve(node)));
    new Known(
            known.file(),
            Stream.concat(known.nodes().stream(), resolved).toList(),
            Stream.concat(known.secrets().stream(), secrets.stream()).toList())
        .save(new ClusterFolder(context.home(), file.name()));
    return true;
  }

  private static String question(List<Destination> nodes, List<Secret> secrets) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "A state in the cluster's record needs access that no cluster file on this computer grants:");
    nodes.forEach(node -> lines.add("  to log in to " + node));
    for (Secret secret : secrets) {
      String source = secret.source() == Secret.Source.ENV ? "variable" : "file";
      lines.add(
          "  to read the %s %s, and send it to the nodes".formatted(source, secret.reference()));
    }
    lines.add("Allow that?");
    return String.join("\n", lines);
  }
}
