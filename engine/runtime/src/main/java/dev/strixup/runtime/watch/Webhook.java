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
 * Where alerts or heartbeats go. The URL is often the only credential, so no message includes it.
 *
 * @param file the file that holds the URL, if the owner keeps it in one
 * @param hidden otherwise the URL, encrypted with the owner's key, because an environment variable
 *     does not survive a reboot
 * @param proxies the proxy variables of the shell that set it up, encrypted too; else empty
 */
public record Webhook(
    String file, String hidden, @JsonInclude(JsonInclude.Include.NON_EMPTY) String proxies) {
  public static final Webhook NONE = new Webhook("", "", "");

  private static final String WEBHOOK = "webhook";
  private static final String HEARTBEAT = "heartbeat";
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Pattern REFERENCE =
      Pattern.compile("\\{\\s*(file|env):\\s*(.*?)\\s*}|(file|env):(?!//)\\s*(.+)");

  public Webhook {
    proxies = requireNonNullElse(proxies, "");
  }

  /** Parses a URL, or a reference as written in a cluster file, with or without its braces. */
  public static Webhook of(String typed, Home home) {
    return of(WEBHOOK, typed, home);
  }

  /** Parses the URL or reference that heartbeats go to. */
  public static Webhook forHeartbeats(String typed, Home home) {
    return of(HEARTBEAT, typed, home);
  }

  /** {@code role} is the URL's name in error messages. */
  private static Webhook of(String role, String typed, Home home) {
    Matcher reference = REFERENCE.matcher(typed);
    String url = typed;
    if (reference.matches()) {
      int form = reference.group(1) == null ? 3 : 1;
      String name = reference.group(form + 1);
      if (reference.group(form).equals("file")) {
        return checked(
            role, new Binder(Path.of("").toAbsolutePath()).path(name).toString(), "", home);
      }
      url =
          home.variable(name)
              .orElseThrow(
                  () ->
                      new BadInput(
                          "The " + role + "'s variable is not set, or is empty",
                          "Set it, and run strixup from that shell."));
    }
    return checked(role, "", vault(home).hide(parse(role, url).toString()), home);
  }

  private static Webhook checked(String role, String file, String hidden, Home home) {
    Proxies proxies = Proxies.of(home);
    String kept = proxies.equals(Proxies.NONE) ? "" : vault(home).hide(Json.write(proxies));
    Webhook webhook = new Webhook(file, hidden, kept);
    proxies.toReach(webhook.address(role, home));
    return webhook;
  }

  /** Compares the addresses only, because the proxy may have changed. */
  boolean sameAddress(Webhook other) {
    return file.equals(other.file) && hidden.equals(other.hidden);
  }

  /** Sends the alert, and returns the reason if it did not arrive. */
  public Optional<String> post(Alert alert, Home home) {
    return send(
        WEBHOOK,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            // Without these two, ntfy would show the JSON itself.
            .header("X-Template", "yes")
            .header("X-Message", "{{.text}}")
            .POST(HttpRequest.BodyPublishers.ofString(alert.json())),
        home);
  }

  /** Sends a heartbeat, and returns the reason if it did not arrive. */
  public Optional<String> beat(Home home) {
    return send(HEARTBEAT, HttpRequest.newBuilder().GET(), home);
  }

  private Optional<String> send(String role, HttpRequest.Builder message, Home home) {
    try {
      HttpRequest request = message.uri(address(role, home)).timeout(PATIENCE).build();
      Proxies way =
          proxies.isEmpty() ? Proxies.NONE : Json.read(show(role, proxies, home), Proxies.class);
      // The client follows no redirect.
      HttpResponse<InputStream> answer =
          way.client(request.uri())
              .connectTimeout(PATIENCE)
              .build()
              .send(request, HttpResponse.BodyHandlers.ofInputStream());
      answer.body().close();
      return Optional.of(answer.statusCode())
          .filter(status -> status / 100 != 2)
          .map(status -> "The %s answered with status %d".formatted(role, status));
    } catch (BadInput unusable) {
      return Optional.of(String.valueOf(unusable.getMessage()));
    } catch (IOException unreachable) {
      return Optional.of(
          "The %s cannot be reached (%s)".formatted(role, unreachable.getClass().getSimpleName()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private URI address(String role, Home home) {
    try {
      return parse(
          role, file.isEmpty() ? show(role, hidden, home) : Files.readString(Path.of(file)));
    } catch (IOException unreadable) {
      throw new BadInput(
          "The file " + file + " is missing or unreadable", "Put the " + role + "'s URL in it.");
    }
  }

  private static String show(String role, String encrypted, Home home) {
    try {
      return vault(home).show(encrypted);
    } catch (IllegalStateException otherKey) {
      throw new BadInput("The " + role + " was saved with another key", "Run strixup watch again.");
    }
  }

  private static URI parse(String role, String text) {
    BadInput unusable =
        new BadInput(
            "The " + role + " is not an http or https URL with a host and no user name",
            "Give one such as https://HOST/PATH, or file:PATH or env:NAME for where it is kept.");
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
