package dev.strixup.network;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.testkit.FakeFirewalls;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import java.util.ArrayList;
import java.util.List;

/** nmcli. A profile is a file of "name:value" lines, and its name is its UUID too. */
public record FakeNetworkManager(FakeNode node) {
  public static final String SAVED = "/etc/NetworkManager/system-connections/";
  public static final String PASSING = "/run/NetworkManager/system-connections/";
  public static final String PROFILE = "strixup-fabric";
  public static final String TRUSTED = "/etc/firewalld/zones/trusted.xml";

  void install() {
    node.on("nmcli", this::nmcli);
    FakeFirewalls.firewalld(node);
  }

  public void save(String folder, String name, List<String> words) {
    StringBuilder text = new StringBuilder("connection.uuid:" + name + "\n");
    for (int i = 0; i < words.size(); i += 2) {
      text.append(words.get(i)).append(':').append(words.get(i + 1)).append('\n');
    }
    node.files().merge(folder + name, text.toString(), String::concat);
  }

  public void activate(String name) {
    String device = value(name, "connection.interface-name");
    node.state().put("active " + name, device);
    node.state().put("zone " + device, value(name, "connection.zone"));
    node.state()
        .keySet()
        .removeIf(key -> key.startsWith("active ") && !key.equals("active " + name));
    node.file(FakeHost.NET + device + "/mtu", value(name, value(name, "connection.type") + ".mtu"));
    new FakeHost(node).address(device, value(name, "ipv4.addresses"));
  }

  String value(String name, String setting) {
    return text(name)
        .lines()
        .filter(line -> line.startsWith(setting + ":"))
        .map(line -> line.substring(setting.length() + 1))
        .reduce("", (first, second) -> second);
  }

  private String text(String name) {
    return node.files().getOrDefault(SAVED + name, node.files().getOrDefault(PASSING + name, ""));
  }

  private Output nmcli(Command command) {
    List<String> words = command.arguments();
    if (words.contains("device")) {
      boolean active = node.state().keySet().stream().anyMatch(key -> key.startsWith("active "));
      return Program.prints(
          "GENERAL.STATE:"
              + node.state()
                  .getOrDefault("device state", active ? "100 (connected)" : "30 (disconnected)"));
    }
    List<String> rest = words.subList(words.indexOf("connection") + 1, words.size());
    if (rest.size() == 1) {
      return Program.prints(listing());
    }
    if (rest.get(0).equals("add")) {
      List<String> settings = new ArrayList<>(List.of("connection.type", rest.get(2)));
      settings.addAll(rest.subList(5, rest.size()));
      // The real one only warns of a name that is taken, and then there are two.
      save(SAVED, text(rest.get(4)).isEmpty() ? rest.get(4) : rest.get(4) + "-twin", settings);
      return Program.prints("");
    }
    String name = rest.get(2);
    if (text(name).isEmpty()) {
      return Program.fails(10, "Error: " + name + " - no such connection profile.");
    }
    switch (rest.get(0)) {
      case "modify" -> save(SAVED, name, rest.subList(3, rest.size()));
      case "up" -> activate(name);
      case "delete" -> node.files().remove(SAVED + name);
      default -> {
        return Program.prints(text(name) + activation(name));
      }
    }
    return Program.prints("");
  }

  private String activation(String name) {
    String device = node.state().get("active " + name);
    String state = node.state().getOrDefault("device state", "100 (connected)");
    return device == null || state.contains("unmanaged")
        ? ""
        : "GENERAL.DEVICES:%s\nGENERAL.STATE:%s\n"
            .formatted(device, state.startsWith("100") ? "activated" : "activating");
  }

  private String listing() {
    return node.files().keySet().stream()
        .filter(path -> path.startsWith(SAVED) || path.startsWith(PASSING))
        .map(
            path -> {
              String name = path.substring(path.lastIndexOf('/') + 1);
              return name + ":" + node.state().getOrDefault("active " + name, "") + ":" + path;
            })
        .collect(joining("\n"));
  }
}
