package dev.strixup.toolkit;

import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes small HTTP requests from a node, using the proxy settings of the user's login. */
public final class Web {
  /** The status when the server did not answer. */
  public static final int NO_ANSWER = 0;

  /** The status when the node has no HTTP client yet. */
  public static final int NO_CLIENT = -1;

  private static final int NOT_INSTALLED = 127;
  private static final Pattern REFUSED = Pattern.compile("returned error: (\\d{3})");
  private static final String REPORT =
      "%{stderr}\\nfrom %{url_effective}\\nstatus %{http_code} %{header_json}";
  private static final Pattern TRAILER =
      Pattern.compile(
          "(?s)(?<reason>.*?)(\nfrom (?<url>[^\n]*))?\nstatus (?<status>\\d{3}) (?<headers>.*)");
  private static final Pattern HOST = Pattern.compile("\\w+://(?:[^/?#]*@)?([^/?#]*)");
  private static final Pattern RESET = Pattern.compile("\\bt=(\\d{1,9})");
  private static final Pattern LASTING_FAULT =
      Pattern.compile("(?i)certificate|unsupported|(tunnel|proxy).*\\b4\\d\\d\\b");
  private static final Set<Integer> PASSING = Set.of(408, 429, 500, 502, 503, 504);

  /**
   * The response, after any redirects.
   *
   * @param headers by their names in lower case
   * @param body the response body, or the reason if there was no response
   * @param host the last host that was contacted, with its port if any; empty if unknown
   */
  public record Answer(int status, Map<String, String> headers, String body, String host) {
    public Optional<String> header(String name) {
      return Optional.ofNullable(headers.get(name.toLowerCase(Locale.ROOT)));
    }

    /** Whether a redirect from the given address led to another host. */
    public boolean isFromOtherHostThan(String url) {
      return !host.isEmpty() && !host.equalsIgnoreCase(hostOf(url));
    }

    /** Whether the same request may succeed later: a rate limit, an outage or a lost connection. */
    public boolean isTransient() {
      return status == NO_ANSWER
          ? !LASTING_FAULT.matcher(body.lines().findFirst().orElse("")).find()
          : PASSING.contains(status) || status >= 520;
    }

    /**
     * How long the server asks clients to wait, according to {@code Retry-After} or {@code
     * RateLimit}.
     */
    public Optional<Duration> retryAfter() {
      Optional<Duration> reset =
          header("RateLimit")
              .filter(limit -> status == 429)
              .map(RESET::matcher)
              .filter(Matcher::find)
              .map(found -> Duration.ofSeconds(Long.parseLong(found.group(1))));
      return Stream.concat(reset.stream(), header("Retry-After").flatMap(Web::delay).stream())
          .max(Duration::compareTo);
    }
  }

  private Web() {}

  /**
   * Sends a GET request. The headers, each as {@code Name: value}, are passed on standard input, so
   * they may contain secrets.
   */
  public static Answer get(Node node, String url, String... headers) {
    LoginEnvironment login = LoginEnvironment.of(node);
    String input = String.join("\n", headers);
    Command curl =
        Command.of("curl", "--disable", "--silent", "--show-error", "--location", "--globoff")
            .with("--connect-timeout", "15", "--max-time", "60", "--header", "@-")
            .with("--write-out", REPORT, "--url", url);
    Output output = node.probe(login.withProxy(curl.withInput(input)));
    if (output.exitCode() == NOT_INSTALLED) {
      // A stock Debian has Python and no curl.
      Command python = Command.of("python3", "-Ic", Command.resource(Web.class, "get.py"), url);
      output = node.probe(login.withProxy(python.withInput(input)));
    }
    Answer answer = reported(output);
    return output.ok() && answer.status() != NO_ANSWER
        ? new Answer(answer.status(), answer.headers(), output.stdout(), answer.host())
        : unanswered(output, answer, login);
  }

  /** Fetches the first bytes of a file of any size, as a body in base64. This needs curl. */
  public static Answer getStart(Node node, String url, int length, String... headers) {
    LoginEnvironment login = LoginEnvironment.of(node);
    Command fetch = Command.script(Web.class, "first-bytes.sh", url, "" + length, REPORT);
    Output output = node.probe(login.withProxy(fetch.withInput(String.join("\n", headers))));
    Answer answer = reported(output);
    if (output.ok()) {
      return new Answer(200, Map.of(), output.stdout(), answer.host());
    }
    Matcher refused = REFUSED.matcher(answer.body());
    return refused.find()
        ? new Answer(Integer.parseInt(refused.group(1)), answer.headers(), "", answer.host())
        : unanswered(output, answer, login);
  }

  /** Parses the client's standard error. The client's error message becomes the body. */
  private static Answer reported(Output output) {
    Matcher trailer = TRAILER.matcher(output.stderr());
    if (!trailer.matches()) {
      return new Answer(NO_ANSWER, Map.of(), output.stderr().strip(), "");
    }
    // Keep only the host. A redirect's URL is signed, so it is as sensitive as a token.
    return new Answer(
        Integer.parseInt(trailer.group("status")),
        headers(trailer.group("headers")),
        trailer.group("reason").strip(),
        hostOf(Objects.requireNonNullElse(trailer.group("url"), "")));
  }

  private static Answer unanswered(Output output, Answer reported, LoginEnvironment login) {
    return new Answer(
        output.exitCode() == NOT_INSTALLED ? NO_CLIENT : NO_ANSWER,
        Map.of(),
        Causes.withoutPasswords(reported.body()) + "\n" + login.route(),
        reported.host());
  }

  private static String hostOf(String url) {
    Matcher host = HOST.matcher(url);
    return host.lookingAt() ? host.group(1).replaceFirst(":(80|443)$", "") : "";
  }

  /** The value of {@code Retry-After} is a number of seconds or a date. */
  private static Optional<Duration> delay(String value) {
    try {
      return Optional.of(
          value.matches("\\d{1,9}")
              ? Duration.ofSeconds(Long.parseLong(value))
              : Duration.between(Instant.now(), RFC_1123_DATE_TIME.parse(value, Instant::from)));
    } catch (DateTimeParseException malformed) {
      return Optional.empty();
    }
  }

  private static Map<String, String> headers(String json) {
    JsonObject all = Json.object(json).orElseGet(JsonObject::new);
    Map<String, String> headers = new HashMap<>();
    for (String name : all.keySet()) {
      headers.put(name, String.join(", ", Json.list(all, name, String.class)));
    }
    return headers;
  }
}
