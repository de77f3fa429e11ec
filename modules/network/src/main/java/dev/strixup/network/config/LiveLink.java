package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.network.Cidr;
import dev.strixup.network.node.Routing;
import dev.strixup.toolkit.BatchRead;
import java.util.ArrayList;
import java.util.List;

/** An interface's settings in the kernel. */
public record LiveLink(String device, List<Cidr> addresses, long mtu, boolean up) {
  static List<String> files(String device) {
    return List.of(folder(device) + "mtu", folder(device) + "flags");
  }

  static LiveLink from(BatchRead batch, String device) {
    return new LiveLink(
        device,
        Routing.from(batch).ipv4(device),
        batch.number(folder(device) + "mtu").orElse(0),
        batch.text(folder(device) + "flags").matches("0x\\p{XDigit}*[13579bdf]"));
  }

  static LiveLink of(WantedLink wanted) {
    return new LiveLink(wanted.device(), List.of(wanted.address()), wanted.mtu(), true);
  }

  static String folder(String device) {
    return "/sys/class/net/" + device + "/";
  }

  boolean exists() {
    return mtu > 0;
  }

  /**
   * Returns the differences from the wanted settings, as phrases that follow the interface's name.
   */
  public List<String> faults(WantedLink wanted) {
    List<String> faults = new ArrayList<>();
    if (!addresses.contains(wanted.address())) {
      faults.add("lacks the address " + wanted.address());
    } else if (!up) {
      faults.add("is switched off");
    }
    if (mtu != wanted.mtu()) {
      faults.add("has MTU " + mtu + " instead of " + wanted.mtu());
    }
    return faults;
  }

  /**
   * Returns the commands that apply the other settings. They are safe to run if the manager has
   * already applied some.
   */
  List<Command> become(LiveLink other) {
    List<Command> commands = new ArrayList<>();
    addresses.stream()
        .filter(address -> !other.addresses.contains(address))
        .forEach(each -> commands.add(ip("address", "flush").with("to", each.address() + "/32")));
    commands.add(
        ip("link", "set").with("mtu", String.valueOf(other.mtu), other.up ? "up" : "down"));
    other.addresses.forEach(each -> commands.add(ip("address", "replace").with(each.toString())));
    return commands;
  }

  private Command ip(String object, String verb) {
    return Command.of("ip", object, verb, "dev", device).asRoot();
  }
}
