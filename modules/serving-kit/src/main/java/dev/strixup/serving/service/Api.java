package dev.strixup.serving.service;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Secret;
import dev.strixup.serving.HeaderSecret;
import dev.strixup.serving.SettingChecks;
import java.util.List;
import java.util.Optional;

/**
 * Where the head's API listens, and whom it answers.
 *
 * @param section where the cluster file has these settings, for the messages that name them
 */
public record Api(String section, String listen, int port, Optional<Secret> key) {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final String EVERYWHERE = "0.0.0.0";

  /** Refuses settings that cannot work, or that would open the API by mistake. */
  public void check(boolean allowNoKey, List<Integer> takenPorts) {
    SettingChecks.require(
        listen.matches(OCTET + "(\\." + OCTET + "){3}"),
        "listen",
        "\"" + listen + "\" is not an IPv4 address",
        "Write one of the head's addresses, or 0.0.0.0 for all.");
    SettingChecks.require(
        !isExposed() || key.isPresent() || allowNoKey,
        "listen",
        "The API would answer anyone who reaches " + listen,
        "Add api-key: {file: PATH}, or allow-no-key: true.");
    SettingChecks.require(
        port >= 1024 && port <= 65535 && !takenPorts.contains(port),
        "port",
        "The API cannot listen on port " + port,
        "Choose one from 1024 to 65535, other than " + takenPorts + ".");
  }

  public boolean isExposed() {
    return !listen.startsWith("127.");
  }

  public Optional<String> revealKey(Inspection<?> inspection) {
    return key.map(secret -> HeaderSecret.reveal(inspection, secret, section + ".api-key"));
  }

  public String howToReach(Node head) {
    String line =
        "The OpenAI API is at " + realUrl(head) + (isExposed() ? "" : " on " + head.name());
    return line
        + (key.isPresent() ? ", and needs your key" : "")
        + (isExposed() ? "" : "; from here: `strixup connect`");
  }

  /** What a client is to be given. */
  public String realUrl(Node head) {
    return listen.equals(EVERYWHERE)
        ? HeadAddress.of(head).map(this::urlAt).orElse(url(head))
        : urlAt(listen);
  }

  /** For the supervisor's config, which must not change with an address's lease. */
  String url(Node head) {
    return urlAt(listen.equals(EVERYWHERE) ? head.name() : listen);
  }

  private String urlAt(String host) {
    return "http://%s:%d/v1".formatted(host, port);
  }

  /** The address by which the head itself reaches it. */
  public String ownAddress() {
    return listen.equals(EVERYWHERE) ? "127.0.0.1" : listen;
  }

  /** Whether it answers now. The query keeps the request out of the log. */
  public boolean answers(Node head) {
    return head.probe(
            Command.of("curl", "--disable", "--silent", "--fail", "--noproxy", "*")
                .with(
                    "--max-time", "5", "http://" + ownAddress() + ":" + port() + "/health?strixup"))
        .ok();
  }
}
