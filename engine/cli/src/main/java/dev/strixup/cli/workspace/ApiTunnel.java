package dev.strixup.cli.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.ModelServer;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Controller;
import dev.strixup.runtime.nodes.LiveServer;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.ssh.Refusal;
import dev.strixup.ssh.Tunnel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A tunnel from this machine's loopback address to the head's API. It survives lost connections.
 */
public final class ApiTunnel {
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int PORTS_TRIED = 20;

  private final Terminal terminal;
  private final ClusterAccess access;
  private final LiveServer<?> server;
  private final ModelServer.Endpoint endpoint;

  /**
   * Prepares the tunnel. {@code model} selects the model to describe, but the tunnel reaches all of
   * them.
   */
  public ApiTunnel(CommandContext context, ClusterAccess cluster, @Nullable String model) {
    ModelChoice.require(cluster.cluster(), model);
    terminal = context.terminal();
    InteractiveLogin.asUser(cluster, terminal).require(0);
    access = context.lasting(cluster);
    LiveState live = new LiveState(access, context.modules());
    server =
        LiveServer.of(live.of(firstInReach(ModelChoice.servers(access, model))))
            .orElseThrow(
                () ->
                    new CannotContinue(
                        "None of the modules of " + cluster.cluster().name() + " serves a model",
                        "",
                        "Add a serving engine to the cluster file, and run strixup apply."));
    endpoint = live.entrances().endpoint(server.endpoint());
  }

  public ModelServer.Endpoint endpoint() {
    return endpoint;
  }

  /** Whether the model answers through the API now. Fails if the head cannot relay a connection. */
  public boolean answers() {
    try {
      access.connect(0).forward(endpoint.host(), endpoint.port()).close();
      return server.condition().state().isUsable();
    } catch (ConnectionLost notYet) {
      return false;
    }
  }

  /**
   * Starts listening and returns the port: the requested one, or else the first free one counting
   * up from the API's port.
   */
  public int open(Optional<Integer> asked) {
    // On the head, a server that is restarting must find its own port free.
    boolean onHead = Controller.is(access.connect(0).bootId());
    if (onHead && asked.equals(Optional.of(endpoint.port()))) {
      throw new BadInput(
          "This machine is the head, and port " + endpoint.port() + " is reserved for the API",
          "Use the address that strixup status shows, or choose another --port.");
    }
    int first = asked.orElse(endpoint.port() + (onHead ? 1 : 0));
    int last = asked.orElse(Math.min(65_535, first + PORTS_TRIED));
    for (int port = Math.min(first, last); ; port++) {
      try {
        Tunnel tunnel = new Tunnel(port);
        tunnel.lead(() -> access.connect(0), endpoint.host(), endpoint.port(), ApiTunnel::apology);
        return tunnel.port();
      } catch (IOException e) {
        if (port == last) {
          throw new CannotContinue(
              "Cannot listen on port %d of this machine".formatted(first),
              String.valueOf(e.getMessage()),
              "Choose another with --port, or omit --port to use a free one.");
        }
      }
    }
  }

  /** Keeps the SSH connection open, and reports each loss and recovery, until the process ends. */
  public void hold() {
    String head = access.cluster().nodeNames().get(0);
    boolean up = true;
    while (true) {
      Parallel.sleep(PAUSE);
      Optional<String> lost = loss();
      if (up == lost.isPresent()) {
        up = !up;
        terminal.note(
            Words.clock(System.currentTimeMillis())
                + lost.map(why -> " Lost %s, and trying again. %s.".formatted(head, why))
                    .orElse(" Connected to " + head + " again."));
      }
    }
  }

  private Optional<String> loss() {
    try {
      access.connect(0);
      return Optional.empty();
    } catch (ConnectionLost | Refusal failure) {
      return Optional.of(String.valueOf(failure.getMessage()));
    }
  }

  /** Builds a 503 response. OpenAI clients show its message and retry automatically. */
  static byte[] apology(String why) {
    String body = Json.write(Map.of("error", Map.of("message", why + ". See strixup status.")));
    String head =
        String.join(
            "\r\n",
            "HTTP/1.1 503 Service Unavailable",
            "Content-Type: application/json",
            "Content-Length: " + body.getBytes(UTF_8).length,
            "Retry-After: 5",
            "Connection: close");
    return (head + "\r\n\r\n" + body).getBytes(UTF_8);
  }

  private static ClusterAccess firstInReach(List<ClusterAccess> servers) {
    for (ClusterAccess replica : servers.subList(0, servers.size() - 1)) {
      try {
        replica.connect(0);
        return replica;
      } catch (ConnectionLost | Refusal away) {
        // Try the next replica.
      }
    }
    return servers.get(servers.size() - 1);
  }
}
