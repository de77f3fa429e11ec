package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.containers.Template;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The gateway's settings on the head, in a folder that no container sees. */
final class SettingsFiles {
  static final String FOLDER = Services.NGINX.stateFolder();
  static final String KEYS = "keys.json";
  static final String MODELS = "models.json";
  static final String PEM = "tls.pem";
  static final List<String> NAMES = List.of("nginx.conf", "policy.json", MODELS, KEYS, PEM);
  private static final String TLS =
      "ssl_certificate tls.pem;\n    ssl_certificate_key tls.pem;\n    ssl_protocols TLSv1.2 TLSv1.3;";

  private SettingsFiles() {}

  static String path(String name) {
    return FOLDER + "/" + name;
  }

  /** The text of each file that holds no secret, by its name. */
  static Map<String, String> plain(GatewaySettings settings, boolean asRoot) {
    boolean tls = settings.tls().isPresent();
    String nginx =
        Template.fillText(
            Command.resource(SettingsFiles.class, "nginx.conf"),
            Map.of(
                // If nginx runs as root, its workers would otherwise switch to a user who cannot
                // reach the sockets.
                "user", asRoot ? "user root;" : "",
                "listen", settings.listen() + ":" + settings.port() + (tls ? " ssl" : ""),
                "tls", tls ? TLS : ""));
    Map<String, Object> policy =
        Map.of(
            "origins", settings.origins(),
            "allowNoKey", settings.allowNoKey() && settings.isExposed(),
            "drainSeconds", settings.drainSeconds(),
            "waitSeconds", settings.waitSeconds(),
            "queue", settings.queue());
    return Map.of("nginx.conf", nginx, "policy.json", json(policy));
  }

  static Map<String, String> secret(Credentials credentials) {
    return Map.of(KEYS, json(credentials.keyDigests()), PEM, credentials.pem());
  }

  /** What changes in a file, without its secrets. */
  static String diff(String name, String before, String after) {
    return switch (name) {
      case MODELS -> "";
      case KEYS -> keysDiff(before, after);
      case PEM ->
          Diff.of(
              before.isBlank() ? "" : "the old certificate",
              after.isBlank() ? "" : "a new certificate");
      default ->
          before.isEmpty()
              ? Diff.of(
                  List.of(), after.lines().filter(it -> it.contains("reuseport backlog")).toList())
              : Diff.of(before.strip(), after.strip());
    };
  }

  private static String keysDiff(String before, String after) {
    JsonObject old = Json.object(before).orElseGet(JsonObject::new);
    JsonObject wanted = Json.object(after).orElseThrow();
    List<String> lines = new ArrayList<>();
    old.keySet().stream()
        .filter(name -> !wanted.has(name))
        .forEach(name -> lines.add("- the key " + name));
    wanted.forEach(
        (name, digest) -> {
          if (!digest.equals(old.get(name))) {
            lines.add((old.has(name) ? "+ a new value for the key " : "+ the key ") + name);
          }
        });
    return String.join("\n", lines);
  }

  static String json(Map<String, ?> fields) {
    return JsonWriter.indent("  ").string().value(new TreeMap<>(fields)).done() + "\n";
  }
}
