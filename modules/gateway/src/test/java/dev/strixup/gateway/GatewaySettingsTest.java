package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.InvalidSetting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GatewaySettingsTest {
  @ParameterizedTest
  @ValueSource(strings = {"localhost", "::1", "127.0.0.256", "127.0.0.01", "127.0.0.1;\n"})
  void listenMustBeAnIpv4Address(String listen) {
    assertRefused("listen", c -> c.listen = listen);
  }

  @Test
  void anExposedApiNeedsAKeyOrTheOwnersWord() {
    Consumer<Choices> exposed = c -> c.listen = "0.0.0.0";
    assertRefused("listen", exposed);
    assertThat(Choices.with(exposed.andThen(c -> c.allowNoKey = true)).allKeys()).isEmpty();
    assertThat(Choices.with(exposed.andThen(c -> c.apiKey = Optional.of(Choices.ANN))).allKeys())
        .isEqualTo(Map.of("default", Choices.ANN));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "none", "two words", "a\"b", "-a", "ann\n", "änn"})
  void aKeysNameMustBeSafeInAHeaderAndALabel(String name) {
    assertRefused("keys", c -> c.keys = Map.of(name, Choices.ANN));
  }

  @Test
  void twoKeysCannotShareTheNameDefault() {
    assertRefused(
        "keys",
        c -> {
          c.keys = Map.of("default", Choices.ANN);
          c.apiKey = Optional.of(Choices.BOB);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "HTTPS://Chat.Example/, https://chat.example",
    "https://chat.example:443, https://chat.example",
    "http://chat.example:80/, http://chat.example",
    "http://chat.example:443, http://chat.example:443",
    "http://[::1]:8080, http://[::1]:8080",
    "vscode-webview://a1, vscode-webview://a1"
  })
  void anOriginIsSpeltAsABrowserSendsIt(String typed, String kept) {
    assertThat(Choices.with(c -> c.origins = List.of(typed)).origins()).containsExactly(kept);
  }

  @ParameterizedTest
  @ValueSource(strings = {"*", "null", "chat.example", "https://*.example", "https://a.example/b"})
  void anOriginNamesOnePage(String typed) {
    assertRefused("origins", c -> c.origins = List.of(typed));
  }

  @Test
  void numbersHaveLimits() {
    assertRefused("port", c -> c.port = 80);
    assertRefused("port", c -> c.port = 65536);
    assertRefused("queue", c -> c.queue = 1001);
    assertRefused("wait-seconds", c -> c.waitSeconds = -1);
    assertRefused("drain-seconds", c -> c.drainSeconds = 86_401);
  }

  private static void assertRefused(String key, Consumer<Choices> changes) {
    assertThatThrownBy(() -> Choices.with(changes))
        .isInstanceOfSatisfying(
            InvalidSetting.class, refusal -> assertThat(refusal.key()).isEqualTo(key));
  }
}
