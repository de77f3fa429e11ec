package dev.strixup.toolkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each real client against two servers on loopback, which redirect to what follows "/to/". */
class WebTest {
  private static final String TOKEN = "Bearer hush";

  @TempDir Path home;
  private final List<String> tokens = new ArrayList<>();
  private HttpServer hub;
  private HttpServer storage;

  @BeforeEach
  void start() throws IOException {
    hub = server();
    storage = server();
  }

  @AfterEach
  void stop() {
    hub.stop(0);
    storage.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"curl", "python3", "first bytes"})
  void theTokenFollowsARedirectOnlyToTheSameHostAndPort(String client) {
    Web.Answer answer = ask(client, "/to//to/http://" + host(storage) + "/to//file?signature=s");

    assertThat(tokens).containsExactly(TOKEN, TOKEN, null, null);
    assertThat(answer.status()).isEqualTo(429);
    assertThat(answer.host()).isEqualTo(host(storage));
    assertThat(answer.retryAfter()).hasValue(Duration.ofSeconds(55));
  }

  @ParameterizedTest
  @ValueSource(strings = {"curl", "python3", "first bytes"})
  void aHostThatDoesNotAnswerAfterARedirectIsNamedWithoutTheSignedAddress(String client) {
    String gone = host(storage);
    storage.stop(0);

    Web.Answer answer = ask(client, "/to/http://" + gone + "/file?signature=s");

    assertThat(answer.status()).isEqualTo(Web.NO_ANSWER);
    assertThat(answer.host()).isEqualTo(gone);
    assertThat(answer.isTransient()).isTrue();
    assertThat(answer.toString()).doesNotContain("signature");
  }

  @Test
  void retryAfterIsSecondsOrADateAndAQuotaCountsOnlyWhenItIsUsedUp() {
    String date = RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC).plusMinutes(10));

    assertThat(unavailable("retry-after", "7").retryAfter()).hasValue(Duration.ofSeconds(7));
    assertThat(unavailable("retry-after", date).retryAfter().orElseThrow())
        .isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
    assertThat(unavailable("retry-after", "soon").retryAfter()).isEmpty();
    assertThat(unavailable("ratelimit", "\"api\";r=400;t=55").retryAfter()).isEmpty();
  }

  private static Web.Answer unavailable(String header, String value) {
    return new Web.Answer(503, Map.of(header, value), "", "");
  }

  private Web.Answer ask(String client, String path) {
    Node node =
        new LocalNode(home) {
          @Override
          public Output probe(Command command) {
            return client.equals("python3") && command.arguments().contains("curl")
                ? Program.fails(127, "")
                : super.probe(command);
          }
        };
    String url = "http://" + host(hub) + path;
    return client.equals("first bytes")
        ? Web.getStart(node, url, 4, "Authorization: " + TOKEN)
        : Web.get(node, url, "Authorization: " + TOKEN);
  }

  private HttpServer server() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    return server;
  }

  private void answer(HttpExchange exchange) throws IOException {
    tokens.add(exchange.getRequestHeaders().getFirst("Authorization"));
    String path = exchange.getRequestURI().toString();
    boolean redirect = path.startsWith("/to/");
    exchange
        .getResponseHeaders()
        .add(
            redirect ? "Location" : "RateLimit",
            redirect ? path.substring("/to/".length()) : "\"resolvers\";r=0;t=55");
    byte[] body = "body".getBytes(UTF_8);
    exchange.sendResponseHeaders(redirect ? 307 : 429, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private static String host(HttpServer server) {
    return "127.0.0.1:" + server.getAddress().getPort();
  }
}
