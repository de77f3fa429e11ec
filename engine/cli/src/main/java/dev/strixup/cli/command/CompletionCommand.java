package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import java.util.Map;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    description = "Print a completion script for bash and zsh.",
    footer = "%nExample:%n  source <(strixup completion)")
final class CompletionCommand extends LeafCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    String script = AutoComplete.bash("strixup", RootCommand.tree());
    terminal.verbatim(script);
    terminal.object(Map.of("script", script));
    return 0;
  }
}
