package dev.strixup.cli.command;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.cli.log.Logging;
import dev.strixup.cli.relay.CommandProcess;
import dev.strixup.cli.relay.InWorker;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.FullDisk;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Refusal;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** Runs one command line, and turns whatever goes wrong into a message and an exit code. */
public final class Invocation {

  private Invocation() {}

  public static int run(Home home, CommandProcess process, Terminal terminal, String... arguments) {
    if (Arrays.asList(arguments).contains("--json")) {
      terminal.useJson();
    }
    try (CommandContext context = new CommandContext(home, process, terminal)) {
      try {
        return execute(context, terminal, arguments);
      } catch (VirtualMachineError | LinkageError crash) {
        return report(crash, context);
      }
    }
  }

  private static int execute(CommandContext context, Terminal terminal, String... arguments) {
    return RootCommand.commandLine(context, arguments)
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .setUsageHelpWidth(helpWidth(terminal))
        .setColorScheme(
            CommandLine.Help.defaultColorScheme(
                terminal.colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
        .setParameterExceptionHandler((mistake, typed) -> report(usage(mistake), context))
        .setExecutionExceptionHandler((failure, line, parsed) -> report(failure, context))
        .execute(arguments);
  }

  /**
   * Returns the help's width: picocli needs at least 55 columns, and more than 80 are hard to read.
   */
  private static int helpWidth(Terminal terminal) {
    return terminal.width() == 0 ? 80 : Math.max(55, Math.min(80, terminal.width()));
  }

  private static BadInput usage(CommandLine.ParameterException mistake) {
    if (mistake instanceof CommandLine.UnmatchedArgumentException unknown
        && !unknown.isUnknownOption()
        && mistake.getCommandLine().getParent() == null) {
      String word = unknown.getUnmatched().get(0);
      return new BadInput(
          "There is no command " + Mistake.quote(word),
          Suggestions.forCommand(word, mistake.getCommandLine().getSubcommands().keySet())
                  .map(meant -> "Did you mean `strixup " + meant + "`? ")
                  .orElse("")
              + "See strixup --help.");
    }
    String near =
        mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()
            ? "Did you mean " + unmatched.getSuggestions().get(0) + "? "
            : "";
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    return new BadInput(String.valueOf(mistake.getMessage()), near + "See " + command + " --help.");
  }

  private static int report(Throwable failure, CommandContext context) {
    if (failure instanceof InWorker.Abandoned) {
      return ExitCode.FAILED;
    }
    List<Problem> problems = new ArrayList<>(FullDisk.at(context.home()).stream().toList());
    if (problems.isEmpty() || failure instanceof BadInput || failure instanceof CannotContinue) {
      problems(failure).stream().filter(more -> !problems.contains(more)).forEach(problems::add);
    }
    ProblemView.errors(
            problems.stream().map(problem -> StoredProblems.at("", "", problem)).toList())
        .forEach(context.terminal()::note);
    context.terminal().object(Map.of("errors", problems));
    return failure instanceof BadInput ? ExitCode.BAD_INPUT : ExitCode.FAILED;
  }

  private static List<Problem> problems(Throwable failure) {
    if (failure instanceof BadInput bad) {
      return List.of(new Problem(String.valueOf(bad.getMessage()), "", bad.suggestion()));
    }
    if (failure instanceof CannotContinue stop) {
      return stop.problems();
    }
    if (failure instanceof StepFailure
        || failure instanceof Refusal
        || failure instanceof ConnectionLost) {
      return List.of(StepErrors.explain(failure, ""));
    }
    LoggerFactory.getLogger(Invocation.class).error("The command failed", failure);
    if (failure.getCause() instanceof FileSystemException file) {
      return List.of(
          new Problem(
              "Cannot use " + file.getFile(),
              file.toString(),
              "Check its permissions and the free space, or set STRIXUP_HOME."));
    }
    return List.of(
        new Problem(
            "strixup hit an error that it did not expect",
            failure.toString(),
            "The stack trace is in " + Logging.file() + "."));
  }
}
