package dev.strixup.network.node;

import dev.strixup.api.Command;
import dev.strixup.network.Cidr;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A node's addresses and routes, as {@code ip} prints them, one per line. */
public record Routing(List<Address> addresses, List<Route> routes) {
  public static final Command ADDRESSES = Command.of("ip", "-o", "address", "show");
  public static final Command ROUTES =
      Command.of("ip", "-o", "-4", "route", "show", "table", "all");
  public static final Command DEFAULT_ROUTES_6 =
      Command.of("ip", "-o", "-6", "route", "show", "default");

  private static final Pattern ADDRESS =
      Pattern.compile("\\d+: (\\S+)\\s+inet6? ([0-9a-f.:]+)(/\\d+)?( .*)");
  private static final Pattern DEVICE = Pattern.compile(" dev (\\S+)");

  /** {@code ipv4} is empty for an IPv6 address, and for one that no peer could rely on. */
  record Address(String device, String text, Optional<Cidr> ipv4, boolean leased) {}

  /**
   * {@code target} is empty for a default route; {@code leadsOn} means that the route reaches hosts
   * beyond the link.
   */
  public record Route(String device, Optional<Cidr> target, boolean leadsOn) {}

  public static Routing from(BatchRead batch) {
    return parse(
        batch.read(ADDRESSES), batch.read(ROUTES) + "\n" + batch.output(DEFAULT_ROUTES_6).stdout());
  }

  public static Routing parse(String addresses, String routes) {
    return new Routing(
        addresses
            .lines()
            .map(ADDRESS::matcher)
            .filter(Matcher::matches)
            .map(Routing::address)
            .toList(),
        routes.lines().flatMap(Routing::routes).toList());
  }

  public List<Cidr> ipv4(String device) {
    return on(device).flatMap(address -> address.ipv4().stream()).toList();
  }

  public boolean has(String device, String address) {
    return on(device).anyMatch(each -> each.text().equals(address));
  }

  public boolean hasLease(String device) {
    return on(device).anyMatch(address -> address.leased() && address.ipv4().isPresent());
  }

  public boolean hasGateway(String device) {
    return routes.stream().anyMatch(route -> route.device().equals(device) && route.leadsOn());
  }

  /**
   * Finds a route on another device that the subnet would shadow. Ignores the two /1 routes with
   * which a VPN captures all traffic.
   */
  public Optional<Route> overlap(Cidr subnet, String exceptDevice) {
    return routes.stream()
        .filter(route -> !route.device().equals(exceptDevice))
        .filter(
            route ->
                route.target().filter(to -> to.prefix() > 1 && to.overlaps(subnet)).isPresent())
        .findFirst();
  }

  private Stream<Address> on(String device) {
    return addresses.stream().filter(address -> address.device().equals(device));
  }

  private static Address address(Matcher line) {
    String prefix = line.group(3) == null ? "" : line.group(3);
    return new Address(
        line.group(1),
        line.group(2),
        Cidr.parse(line.group(2) + prefix).filter(cidr -> line.group(4).contains(" scope global")),
        line.group(4).contains(" dynamic"));
  }

  /** A route with several next hops counts for each of their devices. */
  private static Stream<Route> routes(String line) {
    String first = line.split(" ", 2)[0];
    Optional<Cidr> target = Cidr.parse(first);
    return target.isEmpty() && !first.equals("default")
        ? Stream.empty()
        : DEVICE
            .matcher(line)
            .results()
            .map(
                device ->
                    new Route(device.group(1), target, target.isEmpty() || line.contains(" via ")));
  }
}
