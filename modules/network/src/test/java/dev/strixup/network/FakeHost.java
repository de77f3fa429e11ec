package dev.strixup.network;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node's interfaces, routes and services. It starts with mgmt0 alone, which carries SSH. */
public record FakeHost(FakeNode node) {
  public static final String NET = "/sys/class/net/";

  public FakeHost install() {
    String address = "10.0.0." + (node.index() + 1);
    port("mgmt0", true).address("mgmt0", address + "/24");
    node.file(NET + "lo/type", "772").file(NET + "lo/mtu", "65536");
    node.state().put("route default", "default via 10.0.0.254 dev mgmt0 proto static");
    service("NetworkManager", "active").service("firewalld", "active").age(600);
    node.on("ip", this::ip)
        .on("rdma", command -> Program.prints(values("rdma ").collect(joining("\n"))))
        .on("printenv", command -> Program.prints("10.0.0.99 50000 " + address + " 22\n"))
        .on("link-age.sh", command -> Program.prints(node.state().get("age")))
        .on("grep", this::grep)
        .on("systemctl", this::systemctl);
    return this;
  }

  public FakeHost port(String name, boolean cable) {
    node.file(NET + name + "/type", "1\n")
        .file(NET + name + "/flags", "0x1003\n")
        .file(NET + name + "/mtu", "1500\n")
        .file(NET + name + "/carrier", cable ? "1\n" : "0\n");
    return this;
  }

  public FakeHost roce(String name, String device, boolean cable) {
    String state = cable ? "ACTIVE physical_state LINK_UP" : "DOWN physical_state DISABLED";
    node.state().put("rdma " + name, "link " + device + "/1 state " + state + " netdev " + name);
    node.file(NET + name + "/device/infiniband/" + device, "");
    return port(name, cable);
  }

  /** IPoIB has a carrier only once a subnet manager has made the port active. */
  public FakeHost infiniBand(String name, boolean managed) {
    String state =
        managed ? "lid 2 sm_lid 1 lmc 0 state ACTIVE" : "lid 0 sm_lid 0 lmc 0 state INIT";
    node.state()
        .put("rdma " + name, "link mlx4_0/1 " + state + " physical_state LINK_UP netdev " + name);
    port(name, managed).node.file(NET + name + "/type", "32\n");
    return this;
  }

  public FakeHost address(String name, String address) {
    node.state()
        .put("address " + name, "2: %s    inet %s scope global %s".formatted(name, address, name));
    node.state().put("route " + name, Cidr.of(address).host(0) + " dev " + name + " scope link");
    return this;
  }

  /** Gives a RoCE port the table of a Mellanox card, where the wanted GID is the last. */
  public FakeHost gids(String name, String device, String address, int first) {
    String folder = "/sys/class/infiniband/" + device + "/ports/1/";
    for (int slot = 0; slot < 4; slot++) {
      int index = first + slot;
      node.file(
              folder + "gids/" + index,
              slot < 2 ? "fe80:0000:0000:0000:0000:0000:0000:0001" : Cidr.of(address).gid())
          .file(folder + "gid_attrs/types/" + index, slot % 2 == 0 ? "IB/RoCE v1" : "RoCE v2")
          .file(folder + "gid_attrs/ndevs/" + index, name);
    }
    return this;
  }

  /** {@code state}: active, inactive or starting. */
  public FakeHost service(String name, String state) {
    node.state().put("unit " + name + ".service", state);
    return this;
  }

  /** {@code policy} is a chain and its verdict. */
  public FakeHost iptables(String policy, String rule) {
    String saved = "*filter\n:" + policy + " [0:0]\n" + rule + "\nCOMMIT\n";
    node.on("iptables-save", command -> Program.prints(saved));
    return this;
  }

  /** The seconds since the network manager last did anything. */
  public FakeHost age(int seconds) {
    node.state().put("age", String.valueOf(seconds));
    return this;
  }

  Stream<String> values(String prefix) {
    return node.state().entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(prefix))
        .map(Map.Entry::getValue);
  }

  private Output ip(Command command) {
    List<String> words = command.arguments();
    if (words.contains("dev")) {
      return new FakeLinks(node).change(words);
    }
    String kind = words.contains("address") ? "address " : "route ";
    return Program.prints(words.contains("-6") ? "" : values(kind).collect(joining("\n")));
  }

  private Output grep(Command command) {
    List<String> words = command.arguments();
    return Program.prints(
        node.files().entrySet().stream()
            .filter(file -> words.stream().anyMatch(word -> file.getKey().startsWith(word + "/")))
            .filter(file -> words.contains(file.getValue()))
            .map(file -> file.getKey() + ":" + file.getValue() + "\n")
            .collect(joining()));
  }

  private Output systemctl(Command command) {
    List<String> words = command.arguments();
    if (words.get(1).equals("list-jobs")) {
      return Program.prints(
          node.state().entrySet().stream()
              .filter(unit -> unit.getValue().equals("starting"))
              .map(unit -> unit.getKey().replace("unit ", "42 ") + " start running\n")
              .collect(joining()));
    }
    if (words.get(1).equals("enable")) {
      node.state().put("unit " + words.get(words.size() - 1), "active");
    }
    return Program.prints(
        words.stream()
            .skip(2)
            .filter(word -> !word.startsWith("--"))
            .map(this::shown)
            .collect(Collectors.joining("\n")));
  }

  private String shown(String unit) {
    String state = node.state().getOrDefault("unit " + unit, "");
    return "LoadState=%s\nActiveState=%s\nUnitFileState=%s\nJob=%s\n"
        .formatted(
            state.isEmpty() ? "not-found" : "loaded",
            state.equals("active") ? "active" : "inactive",
            state.matches("active|starting") ? "enabled" : "disabled",
            state.equals("starting") ? "42" : "");
  }
}
