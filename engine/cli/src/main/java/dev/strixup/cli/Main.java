package dev.strixup.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.cli.command.Invocation;
import dev.strixup.cli.log.Logging;
import dev.strixup.cli.relay.CommandClient;
import dev.strixup.cli.relay.DetachNotice;
import dev.strixup.cli.relay.InOwnProcess;
import dev.strixup.cli.relay.Request;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The entry point. It passes a command to the worker if possible, and otherwise runs it in this
 * process.
 */
public final class Main {
  /** The commands that are short, or are used most often. */
  private static final Set<String> FOR_THE_WORKER =
      Set.of("validate", "steps", "plan", "apply", "status", "history", "doctor", "models");

  private Main() {}

  public static void main(String[] arguments) {
    PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    Home home = Home.of(Path.of(System.getProperty("strixup.installation", ".")), System.getenv());
    Terminal.Screen screen = screen(home);
    String command = arguments.length == 0 ? "" : arguments[0];
    CommandClient client = new CommandClient(System.in, out, err);
    DetachNotice notice = new DetachNotice(err::println, () -> client.attempt().bookmark());
    Runtime.getRuntime().addShutdownHook(notice);
    if (FOR_THE_WORKER.contains(command)) {
      Request request =
          new Request(
              home.installation(),
              Path.of("").toAbsolutePath(),
              screen,
              List.of(arguments),
              home.environment());
      client.run(CommandClient.socket(home), request).ifPresent(Main::exit);
    }
    Logging.direct(home, command.equals("worker") ? "worker" : "cli");
    Terminal terminal = new Terminal(System.in, out, err, screen);
    InOwnProcess here = new InOwnProcess(home, terminal, client.attempt());
    notice.watch(here::bookmark);
    exit(Invocation.run(home, here, terminal, arguments));
  }

  /** Halts the JVM, so that no library can delay the exit by waiting for its threads. */
  private static void exit(int code) {
    Runtime.getRuntime().halt(code);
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
    int columns = Integer.parseInt(size.group(2));
    return new Terminal.Screen(
        rows == 0 ? 24 : rows,
        columns == 0 ? 80 : Math.max(20, columns),
        keyboard,
        home.variable("NO_COLOR").isEmpty());
  }
}
