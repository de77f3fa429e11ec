package dev.strixup.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigInteger;
import java.net.Authenticator;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the shell's proxy variables, which Java ignores, to the controller's own HTTP requests.
 *
 * @param variables the variables that are set, keyed by lower-case name
 */
public record Proxies(Map<String, String> variables) {
  public static final Proxies NONE = new Proxies(Map.of());

  private static final String ALL = "all_proxy";
  private static final String EXCEPTIONS = "no_proxy";
  private static final String LOOPBACK = "localhost,127.0.0.0/8,::1";

  static {
    // By default Java gives a proxy no password for an HTTPS request.
    System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  /**
   * A variable in lower case takes precedence over the one in upper case. An all_proxy of another
   * protocol, usually SOCKS, is meant for other programs and is ignored.
   */
  public static Proxies of(Home home) {
    Map<String, String> variables = new TreeMap<>();
    for (String name : List.of("http_proxy", "https_proxy", ALL, EXCEPTIONS)) {
      home.variable(name)
          .or(() -> home.variable(name.toUpperCase(Locale.ROOT)))
          .map(String::strip)
          .filter(value -> !name.equals(ALL) || !value.matches("(?i)(?!http://)\\w+://.*"))
          .ifPresent(value -> variables.put(name, value));
    }
    return new Proxies(variables);
  }

  /**
   * Returns the proxy to use for a request, if any.
   *
   * @throws BadInput if the variable that applies does not name an HTTP proxy
   */
  public Optional<URI> toReach(URI target) {
    String host = bare(target.getHost());
    String exceptions = LOOPBACK + "," + variables.getOrDefault(EXCEPTIONS, "");
    if (Stream.of(exceptions.split("[,\\s]+")).anyMatch(rule -> covers(rule, host, target))) {
      return Optional.empty();
    }
    return Stream.of(target.getScheme() + "_proxy", ALL)
        .filter(variables::containsKey)
        .findFirst()
        .map(this::parse);
  }

  /** Returns a client for requests to this address and to any address that it redirects to. */
  public HttpClient.Builder client(URI target) {
    HttpClient.Builder client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    toReach(target)
        .map(URI::getRawUserInfo)
        .ifPresent(login -> client.authenticator(new ProxyLogin(login)));
    return client.proxy(new Selector());
  }

  /** The value may hold a password, so no message repeats it. */
  private URI parse(String name) {
    String value = variables.getOrDefault(name, "");
    BadInput unusable =
        new BadInput(
            "The variable " + name + " does not name an HTTP proxy",
            "Write it like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, or list the host in no_proxy. SOCKS and https:// proxies are not supported.");
    try {
      URI proxy = new URI(value.contains("://") ? value : "http://" + value);
      if (!"http".equalsIgnoreCase(proxy.getScheme())
          || proxy.getHost() == null
          || proxy.getPort() > 65535) {
        throw unusable;
      }
      return proxy;
    } catch (URISyntaxException holdsTheValue) {
      throw unusable;
    }
  }

  /** A rule is *, a network, or a host or a domain with an optional port. */
  private static boolean covers(String rule, String host, URI target) {
    if (rule.matches(".+/\\d{1,3}")) {
      String[] network = rule.split("/(?=\\d+$)", 2);
      return within(host, bare(network[0]), Integer.parseInt(network[1]));
    }
    int port =
        target.getPort() >= 0 ? target.getPort() : target.getScheme().equals("https") ? 443 : 80;
    String name =
        bare(rule.replaceFirst("^(\\[.*]|[^:]*):" + port + "$", "$1")).replaceFirst("^\\*?\\.", "");
    return rule.equals("*")
        || (!name.isEmpty() && (host.equals(name) || host.endsWith("." + name)));
  }

  private static boolean within(String host, String network, int bits) {
    if (!InetAddresses.isInetAddress(host) || !InetAddresses.isInetAddress(network)) {
      return false;
    }
    byte[] one = InetAddresses.forString(host).getAddress();
    byte[] other = InetAddresses.forString(network).getAddress();
    int differing = new BigInteger(1, one).xor(new BigInteger(1, other)).bitLength();
    return one.length == other.length && differing <= 8 * one.length - bits;
  }

  private static String bare(String host) {
    return host.toLowerCase(Locale.ROOT).replaceAll("^\\[|]$|\\.$", "");
  }

  @Override
  public String toString() {
    return variables.keySet().toString();
  }

  private final class Selector extends ProxySelector {
    @Override
    public List<Proxy> select(URI target) {
      return List.of(
          toReach(target)
              .map(
                  proxy ->
                      new InetSocketAddress(
                          proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort()))
              .map(address -> new Proxy(Proxy.Type.HTTP, address))
              .orElse(Proxy.NO_PROXY));
    }

    @Override
    public void connectFailed(URI target, SocketAddress proxy, IOException failure) {
      // There is no other proxy to try.
    }
  }

  /** Gives the credentials only to the proxy, never to the server behind it. */
  private static final class ProxyLogin extends Authenticator {
    private final String[] parts;

    ProxyLogin(String userInfo) {
      parts = userInfo.replace("+", "%2B").split(":", 2);
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      String password = parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "";
      return getRequestorType() == RequestorType.PROXY
          ? new PasswordAuthentication(URLDecoder.decode(parts[0], UTF_8), password.toCharArray())
          : null;
    }
  }
}
