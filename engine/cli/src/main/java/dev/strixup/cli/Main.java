package dev.strixup.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.cli.view.RemarksView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Trouble;
import dev.strixup.runtime.steps.Faults;
import dev.strixup.ssh.Refusal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** The entry point. */
public final class Main {
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

  private Main() {}

  public static void main(String[] arguments) {
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    Home home = Home.of(Path.of(System.getProperty("strixup.installation", ".")), System.getenv());
    Logging.direct(home, arguments.length > 0 && arguments[0].equals("worker") ? "worker" : "cli");
    // No library is given the chance to wait for its own threads.
    Runtime.getRuntime().halt(run(home, System.in, out, err, screen(home), arguments));
  }

  static int run(
      Home home,
      InputStream in,
      PrintStream out,
      PrintStream err,
      Terminal.Screen screen,
      String... arguments) {
    Terminal terminal = new Terminal(in, out, err, screen);
    if (Arrays.asList(arguments).contains("--json")) {
      terminal.useJson();
    }
    try (Workspace workspace = new Workspace(home, terminal)) {
      return Root.commandLine(workspace, arguments)
          .setOut(new PrintWriter(out, true, UTF_8))
          .setErr(new PrintWriter(err, true, UTF_8))
          .setExpandAtFiles(false)
          .setColorScheme(
              CommandLine.Help.defaultColorScheme(
                  screen.colour() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF))
          .setParameterExceptionHandler((mistake, typed) -> report(usage(mistake), workspace))
          .setExecutionExceptionHandler((failure, line, parsed) -> report(failure, workspace))
          .execute(arguments);
    }
  }

  private static BadInput usage(CommandLine.ParameterException mistake) {
    String near =
        mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.getSuggestions().isEmpty()
            ? "Did you mean " + unmatched.getSuggestions().get(0) + "? "
            : "";
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    return new BadInput(String.valueOf(mistake.getMessage()), near + "See " + command + " --help.");
  }

  private static int report(Exception failure, Workspace workspace) {
    List<Problem> problems = problems(failure, workspace.home());
    RemarksView.errors(problems.stream().map(problem -> RemarksView.at("", "", problem)).toList())
        .forEach(workspace.terminal()::note);
    workspace.terminal().object(Map.of("errors", problems));
    return failure instanceof BadInput ? BAD_INPUT : FAILED;
  }

  private static List<Problem> problems(Exception failure, Home home) {
    if (failure instanceof BadInput bad) {
      return List.of(new Problem(String.valueOf(bad.getMessage()), "", bad.suggestion()));
    }
    if (failure instanceof Trouble trouble) {
      return trouble.problems();
    }
    if (failure instanceof StepFailure
        || failure instanceof Refusal
        || failure instanceof ConnectionLost) {
      return List.of(Faults.explain(failure, ""));
    }
    LoggerFactory.getLogger(Main.class).error("The command failed", failure);
    if (failure.getCause() instanceof FileSystemException file) {
      return List.of(
          new Problem(
              "Cannot use " + file.getFile(),
              file.toString(),
              "Check its permissions and the free space, or set STRIXUP_HOME."));
    }
    return List.of(
        new Problem(
            "strixup met a fault that it did not expect",
            failure.toString(),
            "The stack trace is in " + home.state().resolve("logs/cli.log") + "."));
  }

  private static Terminal.Screen screen(Home home) {
    boolean dumb = home.variable("TERM").orElse("dumb").equals("dumb");
    Matcher size =
        Pattern.compile("(\\d+) (\\d+)").matcher(System.getProperty("strixup.screen", ""));
    boolean keyboard = Boolean.getBoolean("strixup.keyboard");
    if (dumb || !size.matches()) {
      return new Terminal.Screen(0, 0, keyboard, false);
    }
    int rows = Integer.parseInt(size.group(1));
    return new Terminal.Screen(
        rows == 0 ? 24 : rows,
        Math.max(1, Integer.parseInt(size.group(2))),
        keyboard,
        home.variable("NO_COLOR").isEmpty());
  }
}
