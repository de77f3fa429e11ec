package dev.strixup.toolbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Web;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks a registry over HTTP, anonymously, for a node that has no container tools yet. */
final class RegistryApi {
  private static final String ACCEPT =
      "Accept: application/vnd.oci.image.index.v1+json,"
          + " application/vnd.oci.image.manifest.v1+json,"
          + " application/vnd.docker.distribution.manifest.list.v2+json,"
          + " application/vnd.docker.distribution.manifest.v2+json";

  /** Where podman would find a login, a certificate or another address for a registry. */
  private static final List<String> SETTINGS =
      List.of(
          "/etc/containers/registries.conf",
          "/etc/containers/registries.conf.d/*.conf",
          ".config/containers/registries.conf",
          "/etc/containers/certs.d/*",
          "/run/user/*/containers/auth.json",
          ".config/containers/auth.json",
          ".docker/config.json");

  private static final Command MACHINE = Command.of("uname", "-m");

  private final Registry registry;
  private final BatchRead batch;
  private final String host;
  private final String name;
  private String authorization = "";

  RegistryApi(Registry registry) {
    this.registry = registry;
    batch = BatchRead.of(registry.node(), SETTINGS, MACHINE);
    String[] parts = registry.settings().repository().split("/", 2);
    // A name whose first part is not a host is left to podman's list of registries.
    host = parts[0].matches("localhost|.*[.:].*") ? parts[0] : "";
    name = host.equals("docker.io") && !parts[1].contains("/") ? "library/" + parts[1] : parts[1];
  }

  Optional<Pin> describe() {
    if (host.isEmpty()) {
      return Optional.empty();
    }
    String reference = registry.settings().reference();
    String version = reference.substring(registry.settings().repository().length());
    Web.Answer top = manifest(version.isEmpty() ? "latest" : version.substring(1));
    Web.Answer own = forThisMachine(top).map(this::manifest).orElse(top);
    Optional<JsonObject> image = Json.object(own.body()).filter(json -> json.has("layers"));
    if (image.isPresent()) {
      String digest = "sha256:" + Digest.sha256(top.body());
      return Optional.of(registry.pin(digest, image.get(), "layers", "size"));
    }
    if (own.status() == Web.NO_CLIENT || podmanMayDoBetter()) {
      return Optional.empty();
    }
    String body = own.body().strip();
    throw registry.refusal(
        (own.status() == Web.NO_ANSWER ? "" : "HTTP " + own.status() + ": ")
            + body.substring(0, Math.min(500, body.length())));
  }

  private Web.Answer manifest(String version) {
    String server = host.equals("docker.io") ? "registry-1.docker.io" : host;
    String url = "://" + server + "/v2/" + name + "/manifests/" + version;
    Web.Answer answer = get("https" + url);
    return answer.status() != 200 && mentions("(?s)" + Pattern.quote(host) + ".*insecure *= *true")
        ? get("http" + url)
        : answer;
  }

  /** Even a public image needs a token, from the address that the 401 response names. */
  private Web.Answer get(String url) {
    Web.Answer answer = Web.get(registry.node(), url, ACCEPT, authorization);
    String challenge = answer.header("WWW-Authenticate").orElse("");
    String realm = parameter(challenge, "realm");
    if (answer.status() != 401 || !realm.matches("https?://\\S+")) {
      return answer;
    }
    Web.Answer grant =
        Web.get(
            registry.node(),
            "%s?service=%s&scope=repository:%s:pull"
                .formatted(realm, URLEncoder.encode(parameter(challenge, "service"), UTF_8), name));
    JsonObject fields = Json.object(grant.body()).orElseGet(JsonObject::new);
    String token = fields.getString("token", fields.getString("access_token", ""));
    if (!token.matches("\\p{Graph}+")) {
      return grant;
    }
    authorization = "Authorization: Bearer " + token;
    return Web.get(registry.node(), url, ACCEPT, authorization);
  }

  /** The digest of this processor's image, if the answer lists several. */
  private Optional<String> forThisMachine(Web.Answer answer) {
    String wanted = batch.output(MACHINE).text().equals("aarch64") ? "arm64" : "amd64";
    return Json.object(answer.body()).stream()
        .flatMap(index -> Json.list(index, "manifests", JsonObject.class).stream())
        .filter(
            each ->
                wanted.equals(
                    each.getObject("platform", new JsonObject()).getString("architecture")))
        .map(each -> each.getString("digest", ""))
        .findFirst();
  }

  private boolean podmanMayDoBetter() {
    return mentions("(?m)^\\s*(\\[\\[registry\\.mirror|prefix *=)|\"auths\"")
        || batch.file("/etc/containers/certs.d/" + host).isPresent();
  }

  private boolean mentions(String pattern) {
    return SETTINGS.stream()
        .flatMap(files -> batch.paths(files).stream())
        .map(batch::text)
        .anyMatch(Pattern.compile(pattern).asPredicate());
  }

  private static String parameter(String challenge, String name) {
    Matcher value = Pattern.compile(name + "=\"([^\"]*)\"").matcher(challenge);
    return value.find() ? value.group(1) : "";
  }
}
