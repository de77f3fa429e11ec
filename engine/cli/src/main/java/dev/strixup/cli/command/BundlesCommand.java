package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.bundles.Bundles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "List, install and remove modules. No restart is needed.",
    footer = "%nExample:%n  strixup bundles install target/motd.jar",
    subcommands = {
      BundlesCommand.ListAll.class,
      BundlesCommand.Install.class,
      BundlesCommand.Remove.class
    })
final class BundlesCommand extends Subcommand {
  @Command(
      name = "list",
      description = "List the modules in the bundles folder.",
      footer = "%nExample:%n  strixup bundles list --json")
  static final class ListAll extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("module", "version", "checksum", "file")));
      for (Bundles.Listed b : context.bundles().list()) {
        rows.add(List.of(b.name(), b.version(), b.checksum().substring(0, 12), b.file()));
      }
      terminal.lines(Words.columns(rows));
      return report(context);
    }
  }

  @Command(
      name = "install",
      description = "Add or replace a module. Runs use the new version from their next call to it.",
      footer = "%nExample:%n  strixup bundles install target/motd.jar")
  static final class Install extends LeafCommand {
    @Parameters(paramLabel = "JAR", description = "The module's JAR file.")
    Path jar = Path.of("");

    @Override
    int run(CommandContext context, Terminal terminal) {
      Bundles.Listed bundle = context.bundles().install(jar);
      terminal.line(
          "Installed %s %s (%s)."
              .formatted(bundle.name(), bundle.version(), bundle.checksum().substring(0, 12)));
      terminal.line("A parked run uses it when you resume. To add new steps to a run, use apply.");
      return report(context);
    }
  }

  @Command(
      name = "remove",
      description = "Remove a module. A run that needs it parks.",
      footer = "%nExample:%n  strixup bundles remove motd")
  static final class Remove extends LeafCommand {
    @Parameters(paramLabel = "NAME", description = "The module's name.")
    String name = "";

    @Override
    int run(CommandContext context, Terminal terminal) {
      context.bundles().remove(name);
      terminal.line("Removed " + name + ".");
      return report(context);
    }
  }

  private static int report(CommandContext context) {
    Bundles bundles = context.bundles();
    context
        .terminal()
        .object(new TreeMap<>(Map.of("bundles", bundles.list(), "refused", bundles.refused())));
    return 0;
  }
}
