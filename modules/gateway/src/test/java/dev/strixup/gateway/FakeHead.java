package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.containers.Container;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.FakeServices;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import java.util.List;
import java.util.Map;

/** Two fake nodes that know the gateway's programs. The Python tests run the real ones. */
final class FakeHead {
  static final String ANNS_KEY = "hush-ann";
  static final String CERTIFICATE = "-----BEGIN CERTIFICATE-----\nhush-certificate\n";
  static final String PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\nhush-private\n";
  static final String NGINX_RUNS = "started strixup-gateway";
  static final String SCHEDULER_RUNS = "started strixup-scheduler";
  static final String HELD = "held";

  private static final String STATE =
      """
      {"servers": [{"number": 0, "state": "%s", "model": "org/m", "served_name": "m", "failure": ""}],
       "models": {"m": {"open": %d, "requests_running": 2, "requests_waiting": 3}},
       "held": %s, "draining": 2, "overfull": [], "requests": [
        {"key": "ann", "model": "org/m", "status": "200", "count": 5},
        {"key": "ann", "model": "org/m", "status": "499", "count": 2},
        {"key": "ann", "model": "org/m", "status": "503", "count": 1},
        {"key": "bob", "model": "org/m", "status": "400", "count": 4}]}
      """;

  private FakeHead() {}

  /** Each secret has the word "hush" in it. */
  static Scenario<GatewaySettings> fresh(Step<GatewaySettings> step, GatewaySettings settings) {
    return Scenario.of(step, settings, 2)
        .secret(Choices.ANN, ANNS_KEY)
        .secret(Choices.BOB, "hush-bob")
        .secret(Choices.TLS.certificate(), CERTIFICATE)
        .secret(Choices.TLS.key(), PRIVATE_KEY)
        .fact(ModelsFile.SSH_CONFIG, "fabric/config")
        .fact(1, Container.ADDRESS, "192.0.2.2")
        .eachNode(FakeServices::install)
        .eachNode(FakeHead::teach);
  }

  /** The head as an {@code apply} of the same settings has left it. */
  static Scenario<GatewaySettings> applied(Step<GatewaySettings> step, GatewaySettings settings) {
    return edited(step, settings, settings);
  }

  static Scenario<GatewaySettings> edited(
      Step<GatewaySettings> step, GatewaySettings before, GatewaySettings now) {
    Scenario<GatewaySettings> scenario = fresh(step, now);
    FakeNode head = scenario.node(0);
    for (GatewayStep earlier : List.of(new ApplySettings(), new RunGateway())) {
      Scenario<GatewaySettings> run = fresh(earlier, before);
      run.converge();
      // Repeating the commands gives the files their modes too.
      run.node(0).commands().forEach(head::execute);
    }
    return scenario;
  }

  static String setting(Scenario<?> scenario, String name) {
    return scenario.node(0).files().getOrDefault(SettingsFiles.path(name), "");
  }

  private static void teach(FakeNode node) {
    Map<String, String> state = node.state();
    node.on("id", command -> Program.prints("1000\n"))
        .on("install.sh", command -> install(node))
        .on("ask-scheduler.sh", command -> obey(state, command))
        .on(
            "printenv",
            command ->
                Program.prints(
                    command.arguments().contains("SSH_CONNECTION")
                        ? "192.0.2.9 4000 192.0.2.1 22\n"
                        : "/run/user/1000\n"))
        .on("curl", command -> Program.prints(state.containsKey(NGINX_RUNS) ? "\n200" : "\n000"));
  }

  private static Output install(FakeNode node) {
    for (String name : SettingsFiles.NAMES) {
      node.file(
          SettingsFiles.path(name),
          node.files().getOrDefault(SettingsFiles.path("draft/" + name), "missing"));
    }
    return node.execute(
        Command.of("rm", SettingsFiles.path("draft"), SettingsFiles.path("reload-due")));
  }

  private static Output obey(Map<String, String> state, Command command) {
    if (!state.containsKey(SCHEDULER_RUNS)) {
      return Program.fails(1, "");
    }
    String order = command.arguments().get(1);
    if (order.equals("trust")) {
      state.remove(HELD);
    } else if (!order.equals("state")) {
      state.put("last order", order);
    }
    String server = state.getOrDefault("server", "open");
    boolean held = state.containsKey(HELD);
    return Program.prints(
        state.getOrDefault(
            "answer", STATE.formatted(server, server.equals("open") && !held ? 1 : 0, held)));
  }
}
