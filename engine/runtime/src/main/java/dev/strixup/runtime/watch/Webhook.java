package dev.strixup.runtime.watch;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Proxies;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.trust.HiddenFacts;
import dev.strixup.runtime.trust.Signatures;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where alerts go. Its URL is often all that it takes to post there, so no message repeats it.
 *
 * @param file the file that holds the URL, if the owner keeps it in one
 * @param hidden else the URL, encrypted with the owner's key, since no variable outlives a reboot
 * @param proxies the proxy variables of the shell that set it up, encrypted too; else empty
 */
public record Webhook(
    String file, String hidden, @JsonInclude(JsonInclude.Include.NON_EMPTY) String proxies) {
  public static final Webhook NONE = new Webhook("", "", "");

  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Pattern REFERENCE =
      Pattern.compile("\\{\\s*(file|env):\\s*(.*?)\\s*}|(file|env):(?!//)\\s*(.+)");

  public Webhook {
    proxies = requireNonNullElse(proxies, "");
  }

  /** From a URL, or from a reference as in a cluster file, whose braces may be left out. */
  public static Webhook of(String typed, Home home) {
    Matcher reference = REFERENCE.matcher(typed);
    String url = typed;
    if (reference.matches()) {
      int form = reference.group(1) == null ? 3 : 1;
      String name = reference.group(form + 1);
      if (reference.group(form).equals("file")) {
        return checked(new Binder(Path.of("").toAbsolutePath()).path(name).toString(), "", home);
      }
      url =
          home.variable(name)
              .orElseThrow(
                  () ->
                      new BadInput(
                          "The webhook's variable is not set, or is empty",
                          "Set it, and run strixup from that shell."));
    }
    return checked("", vault(home).hide(parse(url).toString()), home);
  }

  private static Webhook checked(String file, String hidden, Home home) {
    Proxies proxies = Proxies.of(home);
    String kept = proxies.equals(Proxies.NONE) ? "" : vault(home).hide(Json.write(proxies));
    Webhook webhook = new Webhook(file, hidden, kept);
    proxies.toReach(webhook.address(home));
    return webhook;
  }

  /** Gives why the alert did not arrive, if it did not. */
  public Optional<String> post(Alert alert, Home home) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(address(home))
              .timeout(PATIENCE)
              .header("Content-Type", "application/json")
              // Without these two, ntfy would show the JSON itself.
              .header("X-Template", "yes")
              .header("X-Message", "{{.text}}")
              .POST(HttpRequest.BodyPublishers.ofString(alert.json()))
              .build();
      Proxies way =
          proxies.isEmpty() ? Proxies.NONE : Json.read(show(proxies, home), Proxies.class);
      // The client follows no redirect.
      HttpResponse<InputStream> answer =
          way.client(request.uri())
              .connectTimeout(PATIENCE)
              .build()
              .send(request, HttpResponse.BodyHandlers.ofInputStream());
      answer.body().close();
      return Optional.of(answer.statusCode())
          .filter(status -> status / 100 != 2)
          .map(status -> "The webhook answered with status " + status);
    } catch (BadInput unusable) {
      return Optional.of(String.valueOf(unusable.getMessage()));
    } catch (IOException unreachable) {
      return Optional.of(
          "The webhook cannot be reached (" + unreachable.getClass().getSimpleName() + ")");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private URI address(Home home) {
    try {
      return parse(file.isEmpty() ? show(hidden, home) : Files.readString(Path.of(file)));
    } catch (IOException unreadable) {
      throw new BadInput(
          "The file " + file + " is missing or unreadable", "Put the webhook's URL in it.");
    }
  }

  private static String show(String encrypted, Home home) {
    try {
      return vault(home).show(encrypted);
    } catch (IllegalStateException otherKey) {
      throw new BadInput("The webhook was saved with another key", "Run strixup watch again.");
    }
  }

  private static URI parse(String text) {
    BadInput unusable =
        new BadInput(
            "The webhook is not an http or https URL with a host and no user name",
            "Give one such as https://ntfy.sh/TOPIC, or file:PATH or env:NAME for where it is kept.");
    try {
      URI url = new URI(text.strip());
      if (!text.strip().matches("https?://.*")
          || url.getHost() == null
          || url.getUserInfo() != null
          || url.getPort() > 65535) {
        throw unusable;
      }
      return url;
    } catch (URISyntaxException holdsTheUrl) {
      throw unusable;
    }
  }

  private static HiddenFacts vault(Home home) {
    return new HiddenFacts(new Signatures(home.key()));
  }
}
