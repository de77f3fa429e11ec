package dev.strixup.runtime.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.fake.FakeProxy;
import dev.strixup.runtime.fake.FakeWebhook;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.ssh.ConnectionFactory;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookTest {
  private static final Alert RECOVERED = new Alert("attic", List.of(), "");

  @RegisterExtension final FakeWebhook server = new FakeWebhook();
  @RegisterExtension final FakeProxy proxy = new FakeProxy();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"env:HOOK", "{env: HOOK}", "file:FILE", "{file: FILE}", "URL"})
  void itIsReachedWithNoVariableLeftAndIsNeverKeptInTheClear(String form) {
    Path file = folder.resolve("hook");
    PrivateFiles.write(file, server.url() + "\n");
    String typed = form.replace("FILE", file.toString()).replace("URL", server.url());

    Webhook webhook = Webhook.of(typed, home(Map.of("HOOK", server.url())));

    assertThat(Json.write(webhook)).doesNotContain("s3cret");
    assertThat(webhook.post(RECOVERED, home(Map.of()))).isEmpty();
    assertThat(server.states()).containsExactly("recovered");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s3cret",
        "ftp://a.invalid/s3cret",
        "http://a b/s3cret",
        "http:///s3cret",
        "https://u:s3cret@a.invalid",
        "env:s3cret",
        "file:///s3cret"
      })
  void aBadOneIsRefusedWithoutBeingRepeated(String typed) {
    assertThatThrownBy(() -> Webhook.of(typed, home(Map.of())))
        .isInstanceOf(BadInput.class)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource({
    "https_proxy, https://hook.invalid/a, CONNECT hook.invalid:443 HTTP/1.1",
    "HTTP_PROXY, http://hook.invalid/a, POST http://hook.invalid/a HTTP/1.1"
  })
  void itTakesTheProxyOfTheShellThatSetItUp(String variable, String url, String request) {
    String saved = Json.write(Webhook.of(url, home(Map.of(variable, proxy.url()))));

    Optional<String> fault = Json.read(saved, Webhook.class).post(RECOVERED, home(Map.of()));

    assertThat(proxy.requests).containsExactly(request);
    assertThat(saved + fault.orElseThrow()).doesNotContain("s3cret");
  }

  @Test
  void aHeartbeatIsAGetThroughTheProxyAndIsAsSecret() {
    Home shell = home(Map.of("http_proxy", proxy.url(), "BEAT", "http://beat.invalid/s3cret"));
    Webhook heartbeat = Webhook.forHeartbeats("env:BEAT", shell);

    Optional<String> fault = heartbeat.beat(home(Map.of()));

    assertThat(proxy.requests).containsExactly("GET http://beat.invalid/s3cret HTTP/1.1");
    assertThat(fault).contains("The heartbeat answered with status 502");
    assertThat(Json.write(heartbeat)).doesNotContain("s3cret");
  }

  @Test
  void oneThatAnEarlierReleaseSavedIsRead() {
    assertThat(Json.read("{\"file\":\"\",\"hidden\":\"\"}", Webhook.class)).isEqualTo(Webhook.NONE);
  }

  @Test
  void theTextFitsDiscordAndMentionsNobody() {
    Diagnosis.Item error =
        new Diagnosis.Item("a", "a.b", "error", "<!channel>" + "x".repeat(600), "", "", true);
    Home home = home(Map.of());

    Webhook.of(server.url(), home)
        .post(new Alert("a".repeat(63), Collections.nCopies(10, error), "Repairing it now."), home);

    JsonNode alert = server.received.get(0);
    assertThat(alert.get("content").asText())
        .isEqualTo(alert.get("text").asText())
        .hasSizeLessThan(2000)
        .doesNotContain("<");
    assertThat(alert.get("findings")).hasSize(10);
  }

  private Home home(Map<String, String> variables) {
    return new Home(folder, folder, folder, variables, ConnectionFactory.SSH);
  }
}
