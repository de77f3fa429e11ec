package dev.strixup.network;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;
import java.util.Map;
import java.util.Optional;

/** The {@code network} section of a cluster file. */
public record NetworkSettings(
    @Setting(
            value =
                "What carries the traffic between the nodes. auto prefers an RDMA card, then"
                    + " Thunderbolt, then a spare Ethernet port, then the link that carries SSH.",
            byDefault = "auto")
        Transport transport,
    @Setting("The fabric interface by node name, for nodes that have several candidates.")
        Map<String, String> interfaces,
    @Setting(
            "The fabric's IPv4 subnet, whose addresses go to the nodes in order. By default, the"
                + " fabric keeps its addresses. If it has none, the subnet is 192.168.100.0/30 for"
                + " two nodes and 192.168.100.0/24 for more.")
        Optional<String> subnet,
    @Setting("The fabric's MTU in bytes. The default is 9000, or 2044 on InfiniBand.")
        Optional<Integer> mtu,
    @Setting(
            "The bandwidth in Gb/s below which the run parks. If unset, a link that reaches less"
                + " than 60% of what its cable and PCIe slot allow gets a warning.")
        Optional<Double> minGigabits,
    @Setting(
            "The latency in microseconds above which the run parks. If unset, an RDMA card that"
                + " takes more than 10 gets a warning.")
        Optional<Double> maxLatencyMicros) {

  public NetworkSettings {
    interfaces = Map.copyOf(interfaces);
    for (String name : interfaces.values()) {
      if (!name.matches("\\w[\\w.-]{0,14}")) {
        throw new InvalidSetting(
            "interfaces",
            "\"" + name + "\" is not the name of a network interface",
            "Use a name that \"ip link\" shows on that node, such as enp194s0np0.");
      }
    }
    subnet.ifPresent(NetworkSettings::checkSubnet);
    if (mtu.filter(bytes -> bytes < 1280 || bytes > 65_520).isPresent()) {
      throw new InvalidSetting(
          "mtu",
          "The MTU must be from 1280 to 65520, not " + mtu.get(),
          "9000 and 1500 are usual.");
    }
    checkPositive("min-gigabits", minGigabits);
    checkPositive("max-latency-micros", maxLatencyMicros);
  }

  private static void checkSubnet(String text) {
    Cidr subnet =
        Cidr.parse(text)
            .filter(cidr -> text.contains("/") && cidr.prefix() >= 8 && cidr.prefix() <= 30)
            .filter(Cidr::isUnicast)
            .orElseThrow(
                () ->
                    new InvalidSetting(
                        "subnet",
                        "\"" + text + "\" is not an IPv4 subnet for hosts, from /8 to /30",
                        "Write it like 192.168.100.0/24."));
    if (!subnet.equals(subnet.host(0))) {
      throw new InvalidSetting(
          "subnet", text + " is an address within a subnet", "Write " + subnet.host(0) + ".");
    }
  }

  private static void checkPositive(String key, Optional<Double> value) {
    if (value.filter(number -> !Double.isFinite(number) || number <= 0).isPresent()) {
      throw new InvalidSetting(
          key, key + " must be a number above 0, not " + value.get(), "Raise it or leave it out.");
    }
  }
}
