package dev.strixup.cli.command;

import dev.strixup.cli.view.StepsView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import picocli.CommandLine.Command;

@Command(
    description = "List the steps in order, with their dependencies. Contacts no node.",
    footer = "%nExample:%n  strixup steps cluster.yaml")
final class StepsCommand extends FileCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    StepsView steps = StepsView.of(context.check(path).cluster());
    terminal.lines(steps.text());
    terminal.object(steps);
    return 0;
  }
}
