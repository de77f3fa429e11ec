package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.daemon.TemporalService;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    description = "Print the Temporal UI's address. On a desktop, also open it.",
    footer = "%nExample:%n  strixup ui")
final class UiCommand extends LeafCommand {
  @Override
  int run(CommandContext context, Terminal terminal) {
    context.startEngine();
    TemporalService service = context.engine().service().orElseThrow();
    String page = service.page("", "");
    if (page.isEmpty()) {
      throw new CannotContinue(
          "The UI of the service at " + service.address() + " is not known",
          "",
          "Set STRIXUP_UI to its address.");
    }
    terminal.line(page);
    terminal.object(Map.of("ui", page));
    boolean mac = System.getProperty("os.name").startsWith("Mac");
    Home home = context.home();
    if (terminal.live()
        && (mac
            || home.variable("DISPLAY").or(() -> home.variable("WAYLAND_DISPLAY")).isPresent())) {
      open(mac ? "open" : "xdg-open", page, terminal);
    }
    return 0;
  }

  private static void open(String program, String page, Terminal terminal) {
    try {
      new ProcessBuilder(program, page)
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.DISCARD)
          .start();
    } catch (IOException missing) {
      terminal.note("There is no " + program + " to open it with.");
    }
  }
}
