package dev.strixup.serving;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ServerNamesTest {
  @Test
  void theFirstServerHasTheEnginesOwnNamesAndTheSecondSharesNone() {
    List<Object> first = all(ServerNames.first("engine", 60122));

    assertThat(first)
        .containsExactly(
            "strixup-engine", ".local/share/strixup/engine", 60122, 29400, 29409, "weights");
    assertThat(all(new ServerNames("engine", 60122, 1))).doesNotContainAnyElementsOf(first);
  }

  private static List<Object> all(ServerNames names) {
    return List.of(
        names.unit().name(),
        names.unit().folder(),
        names.filter().group(),
        names.supervisorPort(),
        names.port(9),
        names.numbered("weights"));
  }
}
