package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.toolkit.Fields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The NetworkManager profile that a fabric interface should have. */
record Profile(WantedLink link) {
  static final String NAME = "strixup-fabric";
  static final String ZONE = "trusted";
  static final String DEVICE = "connection.interface-name";
  static final Command SHOW = show("id", NAME);
  static final Command DELETE = Command.of("nmcli", "connection", "delete", "id", NAME).asRoot();
  static final Command ACTIVATE =
      Command.of("nmcli", "--wait", "90", "connection", "up", "id", NAME).asRoot();

  static Command show(String by, String value) {
    return Command.of("nmcli", "--terse", "--escape", "no", "connection", "show", by, value);
  }

  String type() {
    return link.infiniBand() ? "infiniband" : "802-3-ethernet";
  }

  /**
   * The settings that any profile must have, including one that the user made. The values are as
   * nmcli prints them.
   */
  Map<String, String> essentials() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("connection.autoconnect", "yes");
    settings.put("ipv4.method", "manual");
    settings.put("ipv4.addresses", link.address().toString());
    settings.put(type() + ".mtu", String.valueOf(link.mtu()));
    return settings;
  }

  Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(DEVICE, link.device());
    settings.putAll(essentials());
    // It must win over whatever the installer or NetworkManager made for the same interface.
    settings.put("connection.autoconnect-priority", "100");
    settings.put("connection.zone", ZONE);
    settings.put("ipv4.never-default", "yes");
    settings.put("ipv6.method", "disabled");
    if (link.infiniBand()) {
      settings.put("infiniband.transport-mode", link.connectedMode() ? "connected" : "datagram");
    }
    return settings;
  }

  Command add() {
    return Command.of("nmcli", "connection", "add", "type", type(), "con-name", NAME)
        .with(words())
        .asRoot();
  }

  Command modify() {
    return Command.of("nmcli", "connection", "modify", "id", NAME).with(words()).asRoot();
  }

  /** Lines of "name: value" for the given settings, with the values that a saved profile has. */
  static List<String> lines(Map<String, String> settings, Fields saved) {
    return settings.keySet().stream().map(name -> name + ": " + saved.get(name)).toList();
  }

  static List<String> lines(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(each -> each.getKey() + ": " + each.getValue())
        .toList();
  }

  private List<String> words() {
    List<String> words = new ArrayList<>();
    settings().forEach((name, value) -> words.addAll(List.of(name, value)));
    return words;
  }
}
