package dev.strixup.cli.command;

import dev.strixup.api.ModelServer;
import dev.strixup.cli.view.ClientSettings;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.ApiTunnel;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.ssh.Tunnel;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Open a tunnel to the API, for chat clients and coding agents.",
    footer = "%nExamples:%n  strixup connect%n  strixup connect attic.yaml --port 8080 --for codex")
final class ConnectCommand extends FileCommand {
  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The local port to listen on (default: the API's port, or the next free one).")
  @Nullable Integer port;

  @Option(
      names = "--for",
      paramLabel = "CLIENT",
      completionCandidates = Clients.class,
      description = "Also print the settings for a client: ${COMPLETION-CANDIDATES}.")
  @Nullable String client;

  @Mixin ModelOption model = new ModelOption();

  static final class Clients implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return ClientSettings.NAMES.iterator();
    }
  }

  record Report(
      String baseUrl,
      String model,
      boolean needsKey,
      boolean serving,
      List<String> notes,
      @Nullable String chatPage,
      @Nullable ClientSettings client) {}

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(port != null && (port < 0 || port > 65_535), "There is no port " + port);
    refuseIf(
        client != null && !ClientSettings.NAMES.contains(client),
        "There are no settings for \"%s\". The clients are %s"
            .formatted(client, String.join(", ", ClientSettings.NAMES)));
    ClusterAccess access = AsApplied.of(context, context.access(context.check(path))).access();
    ApiTunnel tunnel = new ApiTunnel(context, access, model.name);
    List<String> models = Models.of(access.cluster()).names();
    ModelServer.Endpoint api = tunnel.endpoint();
    boolean serving = tunnel.answers();
    String origin =
        "http://%s:%d".formatted(Tunnel.LOOPBACK, tunnel.open(Optional.ofNullable(port)));
    List<String> notes = new ArrayList<>(api.notes());
    if (models.size() > 1) {
      notes.add(
          "This address serves "
              + String.join(", ", models)
              + "; --model chooses which to describe");
    }
    Report report =
        new Report(
            origin + "/v1",
            api.model(),
            api.needsKey(),
            serving,
            notes,
            api.chatPage()
                ? origin + (models.isEmpty() ? "/" : "/upstream/" + api.model() + "/")
                : null,
            client == null ? null : ClientSettings.of(client, origin, api));
    show(report, terminal);
    terminal.object(report);
    tunnel.hold();
    return 0;
  }

  private void show(Report report, Terminal terminal) {
    terminal.verbatim("Base URL  " + Terminal.Style.BOLD.on(report.baseUrl()));
    terminal.verbatim("Model     " + Terminal.Style.BOLD.on(report.model()));
    terminal.line(
        "API key   "
            + (report.needsKey()
                ? "needed: one of the keys that the cluster file names"
                : "none; any text will do"));
    if (report.chatPage() != null) {
      terminal.verbatim("Chat page " + Terminal.Style.BOLD.on(report.chatPage()));
    }
    terminal.line("");
    if (report.client() != null) {
      terminal.line(report.client().instructions());
      terminal.verbatim("\n" + report.client().settings() + "\n");
    }
    report.notes().forEach(note -> terminal.line(note + "."));
    if (!report.serving()) {
      terminal.line("The API does not answer yet: see `strixup status " + path + "`.");
      if (report.client() != null) {
        terminal.line(
            "When it does, run connect again to get settings that include the context size.");
      }
    }
    terminal.line("Ctrl-C closes the tunnel.");
  }
}
