package dev.strixup.serving.service;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Listeners;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The new server will be able to listen. That is checked while the old one still serves. */
public final class FreePorts {
  public static final String CHECK = "port";

  private FreePorts() {}

  /** For a preflight on the head. {@code others} gives the engine's other ports on a node. */
  public static void check(
      Inspection<?> inspection, Api api, Function<Node, List<Integer>> others, Checklist checks) {
    Node head = inspection.head();
    Optional<RunningServer> running = RunningServer.on(head);
    if (running.filter(server -> server.url().equals(api.url(head))).isPresent()) {
      return;
    }
    // With no server to lose, the address may be the fabric's, which a later step sets up.
    running.flatMap(server -> foreignAddress(head, api)).ifPresent(it -> checks.fail(CHECK, it));
    Listeners.inTheWay(head, api.listen(), api.port(), ", or change " + api.section() + ".port")
        .ifPresent(problem -> checks.fail(CHECK, problem));
    for (Node node : inspection.nodes()) {
      for (int port : others.apply(node)) {
        Listeners.inTheWay(node, Listeners.EVERY_ADDRESS, port, ", or move it to another port")
            .ifPresent(problem -> checks.fail(CHECK, problem));
      }
    }
  }

  private static Optional<Problem> foreignAddress(Node head, Api api) {
    if (api.ownAddress().startsWith("127.")) {
      return Optional.empty();
    }
    Output addresses = head.probe(Command.of("ip", "-4", "-brief", "address"));
    return addresses.stdout().contains(" " + api.listen() + "/")
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "%s.listen is %s, which is not an address of the head"
                    .formatted(api.section(), api.listen()),
                addresses.text(),
                "Write one of the head's addresses, or 0.0.0.0 for all."));
  }
}
