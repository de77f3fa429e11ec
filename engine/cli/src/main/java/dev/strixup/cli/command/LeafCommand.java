package dev.strixup.cli.command;

import static java.util.Objects.requireNonNull;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A command that does something, with the options that all such have. */
abstract class LeafCommand extends Subcommand implements Callable<Integer> {
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Option(names = "--json", description = "Print one JSON object on stdout, and nothing else.")
  boolean json;

  /** Returns the exit code. */
  abstract int run(CommandContext workspace, Terminal terminal);

  @Override
  public final Integer call() {
    CommandContext workspace = ((RootCommand) requireNonNull(spec).root().userObject()).workspace();
    return RunFollower.takeUp(workspace).orElseGet(() -> run(workspace, workspace.terminal()));
  }

  /** For options that make no sense. */
  void refuseIf(boolean wrong, String problem) {
    if (wrong) {
      throw new BadInput(problem, "See " + requireNonNull(spec).qualifiedName() + " --help.");
    }
  }

  /** Asks before a change; a script may answer on standard input. */
  static void confirm(Terminal terminal, String question) {
    String answer =
        terminal
            .ask(question + " [y/N]")
            .orElseThrow(
                () ->
                    new BadInput(
                        "There is nobody to ask, so nothing was changed",
                        "Add --yes to go ahead."));
    if (!Terminal.isYes(answer)) {
      throw new CannotContinue("You did not agree, so nothing was changed", "", "");
    }
  }

  static void confirmUnless(boolean yes, Terminal terminal) {
    if (!yes) {
      confirm(terminal, "Go ahead?");
    }
    terminal.line("");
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
