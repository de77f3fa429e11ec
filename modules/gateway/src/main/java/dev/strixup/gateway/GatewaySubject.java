package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Entrance;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/** The gateway's part of {@code status}, {@code logs} and {@code connect}, and of each run. */
@Component(service = Subject.class)
public final class GatewaySubject implements Subject<GatewaySettings>, Entrance<GatewaySettings> {
  @Override
  public Class<GatewaySettings> settings() {
    return GatewaySettings.class;
  }

  @Override
  public Map<String, Integer> ports(GatewaySettings settings) {
    return Map.of("port", settings.port());
  }

  @Override
  public List<Table> status(Inspection<GatewaySettings> inspection) {
    Node node = inspection.node();
    return node.isHead()
        ? new GatewayStatus(inspection.settings(), node, new Scheduler(node).state()).tables()
        : List.of();
  }

  @Override
  public List<Log> logs(GatewaySettings settings, int lines, boolean follow) {
    Command all =
        Services.NGINX
            .log(lines, follow)
            .with(
                "--identifier=" + Services.SCHEDULER.name(),
                "--identifier=" + Services.LINKS.name());
    return List.of(new Log("gateway", Targets.HEAD, all));
  }

  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of(
            "The API answers only on the head, and through `strixup connect`. To open it:",
            "gateway:",
            "  listen: 0.0.0.0",
            "  keys:",
            "    laptop: {file: ./laptop.key}"),
        Map.of());
  }

  @Override
  public Optional<Entrance<GatewaySettings>> entrance() {
    return Optional.of(this);
  }

  @Override
  public List<String> keySettings() {
    return List.of("keys", "api-key");
  }

  @Override
  public boolean answers(Inspection<GatewaySettings> inspection) {
    return new Address(inspection.settings(), inspection.head()).answers();
  }

  @Override
  public ModelServer.Endpoint endpoint(
      Inspection<GatewaySettings> inspection, ModelServer.Endpoint server) {
    GatewaySettings settings = inspection.settings();
    Node head = inspection.head();
    List<String> notes = new ArrayList<>(server.notes());
    if (settings.isExposed()) {
      notes.add("Without the tunnel, the API is at " + new Address(settings, head).url());
    }
    String host =
        settings.tls().isEmpty()
            ? settings.ownAddress()
            : head.read(Command.of("printenv", "XDG_RUNTIME_DIR")).strip()
                + "/strixup-gateway/tunnel.sock";
    return new ModelServer.Endpoint(
        host,
        settings.port(),
        server.model(),
        !settings.allKeys().isEmpty(),
        notes,
        server.context(),
        server.chatPage());
  }

  @Override
  public int hold(Inspection<GatewaySettings> inspection, String holder, List<Integer> servers) {
    String numbers = servers.stream().map(String::valueOf).collect(Collectors.joining(","));
    return new Scheduler(inspection.head())
        .ask("hold/" + holder + "/" + numbers)
        .map(Scheduler.State::draining)
        .orElse(0);
  }

  @Override
  public void release(Inspection<GatewaySettings> inspection, String holder, boolean interrupted) {
    inspection
        .head()
        .probe(Scheduler.command((interrupted ? "release-interrupted/" : "release/") + holder));
  }

  @Override
  public void releaseAll(Inspection<GatewaySettings> inspection) {
    inspection.head().probe(Scheduler.command("trust"));
  }

  @Override
  public void wake(Inspection<GatewaySettings> inspection, int server) {
    inspection.head().probe(Scheduler.command("wake/-/" + server));
  }
}
