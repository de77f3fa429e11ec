package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UiRequestTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1|Host: 127.0.0.1:20000",
        "GET / HTTP/1.1|host: localhost:8233|Sec-Fetch-Site: none",
        "POST /api/v1/x HTTP/1.1|Host: [::1]:1|Origin: http://[::1]:1|Sec-Fetch-Site: same-origin",
        "GET /namespaces/a HTTP/1.1|Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document"
      })
  void theUisOwnPagesAndLinksToThemAreAllowed(String head) throws IOException {
    assertThat(allowed(head)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "GET / HTTP/1.0",
        "GET / HTTP/1.1|Host: rebound.invalid:20000",
        "GET / HTTP/1.1|Host: localhost.rebound.invalid",
        "GET / HTTP/1.1|Host: localhost|Host: rebound.invalid",
        "POST /api/v1/x HTTP/1.1|Host: localhost:1|Origin: http://localhost:2",
        "POST /api/v1/x HTTP/1.1|Host: localhost|Origin: null",
        "GET /api/v1/x HTTP/1.1|Host: localhost|Sec-Fetch-Site: same-site|Sec-Fetch-Dest: script",
        "GET / HTTP/1.1|Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: iframe",
        "GET /render HTTP/1.1|Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document",
        "POST / HTTP/1.1|Host: localhost|Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document"
      })
  void anotherHostNameOrAnotherOriginsPageIsRefused(String head) throws IOException {
    assertThat(allowed(head)).isFalse();
  }

  @Test
  void theBodyIsLeftUnreadAndAHeadThatIsCutShortIsAnError() throws IOException {
    InputStream request = stream("POST / HTTP/1.1|Host: localhost||body");
    UiRequest.read(request);

    assertThat(request).hasContent("body");
    assertThatThrownBy(() -> UiRequest.read(stream("GET / HTTP/1.1|Host: localhost|")))
        .isInstanceOf(IOException.class);
  }

  private static boolean allowed(String head) throws IOException {
    return UiRequest.read(stream(head + "||")).allowed();
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.replace("|", "\r\n").getBytes(ISO_8859_1));
  }
}
