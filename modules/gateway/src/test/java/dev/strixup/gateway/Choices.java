package dev.strixup.gateway;

import dev.strixup.api.Placement;
import dev.strixup.api.Secret;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The settings' defaults, for a test to change. */
final class Choices {
  static final Secret ANN = new Secret(Secret.Source.FILE, "ann.key");
  static final Secret BOB = new Secret(Secret.Source.ENV, "BOB");
  static final GatewaySettings.Tls TLS =
      new GatewaySettings.Tls(
          new Secret(Secret.Source.FILE, "head.crt"), new Secret(Secret.Source.FILE, "head.key"));

  static final GatewaySettings DEFAULTS = with(c -> {});
  static final GatewaySettings EXPOSED =
      with(
          c -> {
            c.listen = "0.0.0.0";
            c.keys = Map.of("ann", ANN, "bob", BOB);
            c.tls = Optional.of(TLS);
          });

  String listen = "127.0.0.1";
  int port = 8000;
  Map<String, Secret> keys = Map.of();
  Optional<Secret> apiKey = Optional.empty();
  boolean allowNoKey;
  Optional<GatewaySettings.Tls> tls = Optional.empty();
  List<String> origins = List.of();
  int drainSeconds = 600;
  int waitSeconds = 1200;
  int queue = 256;
  Optional<Placement> placement = Optional.empty();

  private Choices() {}

  static GatewaySettings with(Consumer<Choices> changes) {
    Choices c = new Choices();
    changes.accept(c);
    return new GatewaySettings(
        c.listen,
        c.port,
        c.keys,
        c.apiKey,
        c.allowNoKey,
        c.tls,
        c.origins,
        c.drainSeconds,
        c.waitSeconds,
        c.queue,
        c.placement);
  }
}
