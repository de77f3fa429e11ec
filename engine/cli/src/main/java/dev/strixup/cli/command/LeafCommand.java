package dev.strixup.cli.command;

import static java.util.Objects.requireNonNull;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** An executable command, with the options that all such commands share. */
abstract class LeafCommand extends Subcommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Option(names = "--json", description = "Print one JSON object on stdout, and nothing else.")
  boolean json;

  /** Returns the exit code. */
  abstract int run(CommandContext context, Terminal terminal);

  @Override
  public final Integer call() {
    CommandContext context = ((RootCommand) requireNonNull(spec).root().userObject()).context();
    context.terminal().verbose(verbose());
    return RunFollower.takeUp(context).orElseGet(() -> run(context, context.terminal()));
  }

  boolean verbose() {
    return false;
  }

  /** Reports a usage error if the condition is true. */
  void refuseIf(boolean wrong, String problem) {
    if (wrong) {
      throw new BadInput(problem, "See " + requireNonNull(spec).qualifiedName() + " --help.");
    }
  }

  static void write(Path file, String text, OpenOption... options) {
    try {
      Files.writeString(file, text, options);
    } catch (IOException e) {
      throw new BadInput(
          "Cannot write " + file + " (" + e.getClass().getSimpleName() + ")",
          "Name a new file in a folder that you can write to.");
    }
  }
}
