package dev.strixup.cli.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ApiTunnelTest {
  @Test
  void itsOwnErrorTellsClientsWhenToTryAgain() {
    String[] answer = new String(ApiTunnel.apology("No route"), UTF_8).split("\r\n\r\n", 2);

    assertThat(answer[0].lines()).contains("HTTP/1.1 503 Service Unavailable", "Retry-After: 5");
    assertThat(answer[1]).contains("No route");
  }
}
