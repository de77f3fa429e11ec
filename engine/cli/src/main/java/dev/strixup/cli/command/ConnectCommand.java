package dev.strixup.cli.command;

import dev.strixup.api.ModelServer;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.ApiTunnel;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.ssh.Tunnel;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Hold the API open on this machine, for any OpenAI client.",
    footer = "%nExamples:%n  strixup connect%n  strixup connect attic.yaml --port 8080")
final class ConnectCommand extends FileCommand {
  @Option(
      names = "--port",
      paramLabel = "N",
      description =
          "The port on this machine's loopback (default: the API's own, or the next that is free).")
  @Nullable Integer port;

  record Report(
      String baseUrl, String model, boolean needsKey, boolean serving, List<String> notes) {}

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(port != null && (port < 0 || port > 65_535), "There is no port " + port);
    ApiTunnel tunnel =
        new ApiTunnel(context, AsApplied.of(context, context.access(context.check(path))).access());
    ModelServer.Endpoint api = tunnel.endpoint();
    boolean serving = tunnel.answers();
    String url =
        "http://%s:%d/v1".formatted(Tunnel.LOOPBACK, tunnel.open(Optional.ofNullable(port)));

    terminal.verbatim("Base URL  " + Terminal.Style.BOLD.on(url));
    terminal.verbatim("Model     " + Terminal.Style.BOLD.on(api.model()));
    terminal.line(
        "API key   "
            + (api.needsKey()
                ? "needed: the api-key of the cluster file"
                : "none; any text will do"));
    terminal.line("");
    api.notes().forEach(note -> terminal.line(note + "."));
    if (!serving) {
      terminal.line("The API does not answer yet: see `strixup status " + path + "`.");
    }
    terminal.line("Ctrl-C closes the tunnel.");
    terminal.object(new Report(url, api.model(), api.needsKey(), serving, api.notes()));
    tunnel.hold();
    return 0;
  }
}
