package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.ClusterSettings;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.settings.Schema;
import java.util.SortedMap;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Print the cluster file's JSON Schema, for the installed modules.",
    footer = "%nExamples:%n  strixup schema > cluster.schema.json%n  strixup schema --markdown")
final class SchemaCommand extends LeafCommand {
  @Option(names = "--markdown", description = "Print the settings reference instead.")
  boolean markdown;

  @Override
  int run(CommandContext context, Terminal terminal) {
    SortedMap<String, Class<?>> sections = new TreeMap<>();
    context.modules().forEach((name, contents) -> sections.put(name, contents.settings()));
    Schema schema = new Schema(ClusterSettings.class, sections, Models.schema(context.modules()));
    terminal.verbatim(markdown ? schema.markdown().strip() : Json.pretty(schema.json()));
    terminal.object(schema.json());
    return 0;
  }
}
