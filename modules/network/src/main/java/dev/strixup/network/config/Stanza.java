package dev.strixup.network.config;

import dev.strixup.network.Cidr;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An IPv4 stanza in one of ifupdown's files. */
record Stanza(String file, String method, List<String> lines) {
  private static final String NEXT = "(?m)^(?=iface |auto |allow-|mapping |source|rename |no-)";

  static List<Stanza> parse(String file, String text, String device) {
    return Stream.of(String.join("\n", tidy(text)).split(NEXT))
        .filter(stanza -> stanza.startsWith("iface " + device + " inet "))
        .map(stanza -> new Stanza(file, stanza.split("\\s")[3], stanza.lines().toList()))
        .toList();
  }

  static boolean startsAtBoot(String text, String device) {
    String form = "(auto|allow-auto|allow-hotplug)( .*)? " + Pattern.quote(device) + "( .*)?";
    return tidy(text).stream().anyMatch(line -> line.matches(form));
  }

  boolean gives(Cidr address) {
    String mask = new Cidr((1L << 32) - (1L << (32 - address.prefix())), 32).address();
    return method.equals("static")
        && (lines.contains("address " + address)
            || (lines.contains("address " + address.address())
                && (lines.contains("netmask " + mask)
                    || lines.contains("netmask " + address.prefix()))));
  }

  /**
   * Whether the stanza sets this MTU, with its option or with a command such as "up ip link set
   * eth1 mtu 9000".
   */
  boolean hasMtu(int mtu) {
    return mtu().equals(Optional.of("mtu " + mtu));
  }

  /** Whether the wanted settings can be added to this stanza. */
  boolean allows(WantedLink wanted) {
    return (method.equals("manual") || gives(wanted.address()))
        && (mtu().isEmpty() || hasMtu(wanted.mtu()));
  }

  @Override
  public String toString() {
    return String.join("\n    ", lines);
  }

  private Optional<String> mtu() {
    return Pattern.compile("\\bmtu \\d+")
        .matcher(toString())
        .results()
        .map(m -> m.group())
        .findFirst();
  }

  private static List<String> tidy(String text) {
    return text.lines()
        .map(line -> line.strip().replaceAll("\\s+", " "))
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .toList();
  }
}
