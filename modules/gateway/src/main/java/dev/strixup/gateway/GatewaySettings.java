package dev.strixup.gateway;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Placement;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.toolkit.Listeners;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The section {@code gateway}. */
public record GatewaySettings(
    @Setting(
            value =
                "The head's IPv4 address for the API, or 0.0.0.0. Any address other"
                    + " than loopback requires a key.",
            byDefault = "127.0.0.1")
        String listen,
    @Setting(value = "The API's port.", byDefault = "8000") int port,
    @Setting("The clients' keys by name, each as `{file: PATH}` or `{env: NAME}`.")
        Map<String, Secret> keys,
    @Setting("An additional key, named `default`.") Optional<Secret> apiKey,
    @Setting(
            value = "Allows access to the API from the network without a key.",
            byDefault = "false")
        boolean allowNoKey,
    @Setting("Serves HTTPS in place of HTTP.") Optional<Tls> tls,
    @Setting("The web pages that may use the API, such as https://chat.example.")
        List<String> origins,
    @Setting(
            value = "How long requests in flight may take to finish before their server stops.",
            byDefault = "600")
        int drainSeconds,
    @Setting(value = "How long a request may wait for the server.", byDefault = "1200")
        int waitSeconds,
    @Setting(value = "How many requests may wait at once.", byDefault = "256") int queue,
    Optional<Placement> placement) {

  /** The user's TLS certificate and its key. */
  public record Tls(
      @Setting("The certificate and its chain, in PEM.") Secret certificate,
      @Setting("Its private key, in PEM, without a passphrase.") Secret key) {}

  static final String SINGLE_KEY = "default";
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final int LONGEST_QUEUE = 1000;
  private static final int A_DAY = 86_400;

  public GatewaySettings {
    require(
        listen.matches(OCTET + "(\\." + OCTET + "){3}"),
        "listen",
        "\"" + listen + "\" is not an IPv4 address",
        "Write one of the head's addresses, or 0.0.0.0 for all.");
    require(
        listen.startsWith("127.") || !keys.isEmpty() || apiKey.isPresent() || allowNoKey,
        "listen",
        "The API would answer anyone who reaches " + listen,
        "Add keys: {NAME: {file: PATH}} under gateway, or allow-no-key: true.");
    require(
        port >= 1024 && port <= 65535,
        "port",
        "The API cannot listen on port " + port,
        "Choose one from 1024 to 65535.");
    for (String name : keys.keySet()) {
      require(
          name.matches("\\w[\\w.@-]{0,63}") && !name.equals("none"),
          "keys",
          "\"" + name + "\" cannot be a key's name",
          "Use up to 64 letters, digits and . @ - _, and not the word none.");
    }
    require(
        apiKey.isEmpty() || !keys.containsKey(SINGLE_KEY),
        "keys",
        "api-key has the name " + SINGLE_KEY + " already",
        "Rename this key, or delete api-key.");
    origins = origins.stream().map(GatewaySettings::origin).toList();
    requireWithin("drain-seconds", drainSeconds, A_DAY);
    requireWithin("wait-seconds", waitSeconds, A_DAY);
    requireWithin("queue", queue, LONGEST_QUEUE);
  }

  /** Returns all keys by name, including {@code api-key}. */
  SortedMap<String, Secret> allKeys() {
    SortedMap<String, Secret> all = new TreeMap<>(keys);
    apiKey.ifPresent(key -> all.put(SINGLE_KEY, key));
    return all;
  }

  boolean isExposed() {
    return !listen.startsWith("127.");
  }

  /** The address by which the head itself reaches the API. */
  String ownAddress() {
    return listen.equals(Listeners.EVERY_ADDRESS) ? "127.0.0.1" : listen;
  }

  String urlAt(String host) {
    return "%s://%s:%d".formatted(tls.isPresent() ? "https" : "http", host, port);
  }

  /**
   * Normalises an origin to the form that browsers send: lower case, with no path and no default
   * port.
   */
  private static String origin(String typed) {
    String origin =
        typed
            .toLowerCase(Locale.ROOT)
            .replaceFirst("/$", "")
            .replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
    require(
        origin.matches("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:]+])(:\\d{1,5})?"),
        "origins",
        "\"" + typed + "\" is not an origin",
        "Write the scheme, the host and any port, such as https://chat.example:8443. Each page must be listed.");
    return origin;
  }

  private static void requireWithin(String key, int value, int most) {
    require(
        value >= 0 && value <= most, key, value + " is out of range", "Choose 0 to " + most + ".");
  }

  private static void require(boolean holds, String key, String problem, String suggestion) {
    if (!holds) {
      throw new InvalidSetting(key, problem, suggestion);
    }
  }
}
