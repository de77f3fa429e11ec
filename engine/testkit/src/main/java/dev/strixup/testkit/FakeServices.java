package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The user services and port guards on a fake node. A running service shows in the node's state as
 * {@code "started NAME"}, with the hash of its inputs.
 */
public final class FakeServices {
  private static final Pattern INPUTS = Pattern.compile("ln -sfn (\\w+)");

  private final FakeNode node;
  private final Map<String, String> state;

  private FakeServices(FakeNode node) {
    this.node = node;
    state = node.state();
  }

  public static void install(FakeNode node) {
    FakeServices services = new FakeServices(node);
    node.on("service.sh", services::control)
        .on("systemctl", services::guard)
        .on("nft", services::table)
        .on(
            "id",
            command -> Program.prints(command.arguments().contains("-u") ? "1000\n" : "ops\n"))
        .on("ls", services::existing)
        .on("journalctl", command -> Program.prints(node.state().getOrDefault("journal", "")))
        .on("podman", command -> Program.prints("0 1000 1\n1 100000 65536\n"));
  }

  private Output control(Command command) {
    String name = command.arguments().get(2);
    switch (command.arguments().get(1)) {
      case "outdate" -> state.replace("started " + name, "");
      case "restart" -> {
        Matcher unit =
            INPUTS.matcher(
                node.files().getOrDefault(".config/systemd/user/" + name + ".service", ""));
        if (!unit.find()) {
          return Program.fails(1, "Unit " + name + ".service not found");
        }
        state.put("started " + name, unit.group(1));
      }
      case "stop" -> state.remove("started " + name);
      case "state" -> {
        boolean started = state.containsKey("started " + name);
        return Program.prints(
            "ActiveState=%s\nUnitFileState=%s\ninputs=%s\nNRestarts=%s\nage=%s\n"
                .formatted(
                    started ? "active" : "inactive",
                    started ? "enabled" : "disabled",
                    state.getOrDefault("started " + name, ""),
                    state.getOrDefault("restarts " + name, "0"),
                    state.getOrDefault("age " + name, "0")));
      }
      default -> {}
    }
    return Program.prints("");
  }

  /** {@code ls -d}: prints the paths that exist as files or folders. */
  private Output existing(Command command) {
    return Program.prints(
        command.arguments().stream()
            .filter(
                path ->
                    node.files().keySet().stream()
                        .anyMatch(file -> (file + "/").startsWith(path + "/")))
            .collect(Collectors.joining("\n")));
  }

  private Output guard(Command command) {
    List<String> words = command.arguments();
    String name = words.size() > 2 ? words.get(2).replace("-guard.service", "") : "";
    switch (words.get(1)) {
      case "is-enabled" -> {
        return new Output(state.containsKey("guard " + name) ? 0 : 1, "", "");
      }
      case "is-active" -> {
        return new Output(state.containsKey("table " + name) ? 0 : 3, "", "");
      }
      case "enable" -> state.put("guard " + name, "enabled");
      case "restart" ->
          state.put("table " + name, node.files().getOrDefault("/etc/" + name + ".nft", ""));
      case "disable" -> state.keySet().removeAll(List.of("guard " + name, "table " + name));
      default -> {}
    }
    return Program.prints("");
  }

  private Output table(Command command) {
    if (!command.arguments().get(1).equals("list")) {
      return Program.prints("");
    }
    String rules = state.get("table " + command.arguments().get(4));
    return rules == null ? Program.fails(1, "No such file or directory") : Program.prints(rules);
  }
}
