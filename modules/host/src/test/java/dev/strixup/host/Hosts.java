package dev.strixup.host;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Fresh Fedora nodes, on which the user ops has just logged in. */
final class Hosts {
  static final String DROP_IN = "/etc/systemd/system/user@1000.service.d/99-strixup.conf";
  private static final Map<String, String> GROUP_IDS = Map.of("render", "105", "video", "39");

  private Hosts() {}

  static Scenario<NoSettings> of(Step<NoSettings> step, int nodes) {
    return Scenario.of(step, new NoSettings(), nodes)
        .fact(HostFacts.USER_NAME, "ops")
        .fact(HostFacts.UID, "1000")
        .fact(HostFacts.PACKAGE_TOOL, "dnf")
        .eachNode(Hosts::install);
  }

  /** A program that succeeds silently. */
  static Program doing(Consumer<List<String>> effect) {
    return command -> {
      effect.accept(command.arguments());
      return Program.prints("");
    };
  }

  private static void install(FakeNode node) {
    Map<String, String> state = node.state();
    state.putAll(Map.of("groups", "1000", "saved memlock", "8388608"));
    node.file("/etc/os-release", "ID=fedora\nVERSION_ID=43\nPRETTY_NAME=\"Fedora Linux 43\"\n")
        .file("/run/systemd/system/unit", "")
        .file("/etc/subuid", "ops:524288:65536\n")
        .file("/etc/subgid", "ops:524288:65536\n")
        .on("id", command -> id(node, command))
        .on("getent", command -> new Output(2, "render:x:105:\nvideo:x:39:\n", ""))
        .on("usermod", doing(words -> usermod(node, words)))
        .on("loginctl", doing(words -> node.file("/var/lib/systemd/linger/" + words.get(2), "")))
        .on("prlimit", doing(words -> {}))
        .on("systemctl", doing(words -> systemctl(node, words.get(1))))
        .on("user-manager.sh", command -> Program.prints(userManager(state)))
        .on("rpm", command -> rpm(node, command))
        .on(
            "install-packages.sh",
            doing(words -> words.stream().skip(2).forEach(name -> state.put("rpm " + name, ""))))
        .atBoot(() -> systemctl(node, "daemon-reload"))
        .atBoot(() -> systemctl(node, "start"));
    systemctl(node, "start");
  }

  private static Output id(FakeNode node, Command command) {
    return Program.prints(
        switch (command.arguments().get(1)) {
          case "-un" -> "ops\n";
          case "-G" -> node.state().get("groups") + "\n";
          default -> "1000\n";
        });
  }

  private static void usermod(FakeNode node, List<String> words) {
    if (words.get(1).equals("-aG")) {
      for (String group : words.get(2).split(",")) {
        node.state().merge("groups", " " + GROUP_IDS.get(group), String::concat);
      }
    } else {
      String file = words.get(1).equals("--add-subuids") ? "/etc/subuid" : "/etc/subgid";
      node.files().merge(file, "ops:" + words.get(2).split("-")[0] + ":65536\n", String::concat);
    }
  }

  private static void systemctl(FakeNode node, String verb) {
    Map<String, String> state = node.state();
    if (verb.equals("daemon-reload")) {
      state.put("saved memlock", node.files().containsKey(DROP_IN) ? "infinity" : "8388608");
    } else {
      state.put("manager", "active");
      state.put("live groups", state.get("groups"));
      state.put("live memlock", state.get("saved memlock").replace("infinity", "unlimited"));
    }
  }

  private static String userManager(Map<String, String> state) {
    return "ActiveState=%s\nLimitMEMLOCK=%s\nGroups=%s\nLiveMemlock=%s\n"
        .formatted(
            state.get("manager"),
            state.get("saved memlock"),
            state.get("live groups"),
            state.get("live memlock"));
  }

  private static Output rpm(FakeNode node, Command command) {
    return Program.prints(
        command.arguments().stream()
            .skip(2)
            .map(
                name ->
                    node.state().containsKey("rpm " + name)
                        ? name + "-1.0-1.fc43.x86_64"
                        : "package " + name + " is not installed")
            .collect(joining("\n")));
  }
}
