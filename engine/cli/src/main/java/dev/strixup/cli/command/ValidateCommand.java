package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    description = "Check the cluster file without contacting any node.",
    footer = "%nExample:%n  strixup validate cluster.yaml --json")
final class ValidateCommand extends FileCommand {
  record Resolved(String name, String host, String user, int port) {}

  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile.Checked checked = context.check(path);
    Cluster cluster = checked.cluster();
    terminal.line("%s is valid: the cluster %s.".formatted(path, cluster.name()));
    cluster
        .nodes()
        .forEach(node -> terminal.line("  node " + node.name() + ": " + node.endpoint()));
    terminal.line("  modules: " + String.join(", ", cluster.modules()));
    checked.fields().forEach((key, value) -> terminal.line("  " + key + ": " + value));
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("model", null);
    object.putAll(checked.fields());
    object.put("name", cluster.name());
    object.put("modules", cluster.modules());
    object.put(
        "nodes",
        cluster.nodes().stream()
            .map(
                n ->
                    new Resolved(
                        n.name(), n.endpoint().host(), n.endpoint().user(), n.endpoint().port()))
            .toList());
    terminal.object(object);
    return 0;
  }
}
