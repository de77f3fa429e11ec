package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.toolkit.Listeners;

/** The address of the API. */
record Address(GatewaySettings settings, Node head) {
  /** Returns the base URL for clients. */
  String url() {
    String host =
        settings.listen().equals(Listeners.EVERY_ADDRESS)
            ? HeadAddress.of(head).orElse(head.name())
            : settings.listen();
    return settings.urlAt(host) + "/v1";
  }

  String howToReach() {
    return "The OpenAI API is at "
        + url()
        + (settings.isExposed() ? "" : " on " + head.name())
        + (settings.allKeys().isEmpty() ? "" : ", and needs a key")
        + (settings.isExposed() ? "" : "; from here: `strixup connect`");
  }

  /**
   * Whether a request reaches the scheduler. The certificate is not verified, because it is issued
   * for another name.
   */
  boolean answers() {
    Output output =
        head.probe(
            Command.of("curl", "--disable", "--silent", "--insecure", "--noproxy", "*")
                .with("--max-time", "8", "--write-out", "\n%{http_code}")
                .with(settings.urlAt(settings.ownAddress()) + "/health?strixup"));
    return output.stdout().endsWith("\n200") || output.stdout().contains("\"server_away\"");
  }
}
