package dev.strixup.network.port;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.network.StateFiles;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.stream.Stream;

/**
 * Switches on spare ports, because a port that is off cannot detect a cable. Only NetworkManager
 * does that by itself for a port without settings.
 */
final class SwitchedOnPorts {
  private SwitchedOnPorts() {}

  static Change add(Node node, List<Port> ports) {
    List<String> names = ports.stream().map(Port::name).toList();
    List<String> all = Stream.concat(listed(node).stream(), names.stream()).distinct().toList();
    Command list =
        NodeFiles.ROOT.write(StateFiles.SWITCHED_ON, "644", String.join("\n", all) + "\n");
    return Change.of(
        "Switch on " + String.join(", ", names) + " to look for a cable",
        Stream.concat(Stream.of(list), names.stream().map(name -> set(name, "up")))
            .toArray(Command[]::new));
  }

  /** Switches the ports off again, except those that have come into use. */
  static List<Change> removal(Node node) {
    List<String> listed = listed(node);
    if (listed.isEmpty()) {
      return List.of();
    }
    return List.of(
        Change.of(
            "Switch " + String.join(", ", listed) + " off again",
            shell -> {
              Ports.of(shell).all().stream()
                  .filter(port -> listed.contains(port.name()))
                  .filter(port -> port.use() == Port.Use.SPARE && port.address().isEmpty())
                  .forEach(port -> shell.run(set(port.name(), "down")));
              shell.run(NodeFiles.ROOT.delete(StateFiles.SWITCHED_ON));
            }));
  }

  private static List<String> listed(Node node) {
    return NodeFiles.ROOT.read(node, StateFiles.SWITCHED_ON).orElse("").lines().toList();
  }

  private static Command set(String name, String state) {
    return Command.of("ip", "link", "set", "dev", name, state).asRoot();
  }
}
