package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BenchOnNodesTest extends OnFakeNodes {

  @Test
  void aResultIsKeptOnEveryNodeAndListedFromEveryComputer() {
    desk.apply("");

    Commands.Result measured = desk.ok("bench --prompt 64 --depth 0 --concurrency 1 --json");
    assertThat(
            Stream.of("model", "promptTokens", "tokensPerSecond")
                .map(field -> measured.at("/results/0/" + field)))
        .containsExactly("small", "64", "50.0");

    head.unplug();
    assertThat(laptop.ok("bench --history --json").json()).isEqualTo(measured.json());
    head.plugIn();
    laptop.ok("bench --prompt 64 --depth 0 --concurrency 1");
    assertThat(desk.ok("bench --history --json").json().get("results")).hasSize(2);
  }

  @Test
  void anEngineWithoutChatPromptsGetsItsTurnFromAFixedRound() {
    desk.apply("");

    Commands.Result measured = desk.ok("bench --prompt 64 --output 50 --depth 0 --json");
    assertThat(measured.at("/results/0/chat/turns/0/kind")).isEqualTo("synthetic");
    assertThat(measured.json().at("/results/0/chat/secondsPerTurn").asDouble())
        .isCloseTo(
            1 + 64 / measured.json().at("/results/0/promptTokensPerSecond").asDouble(),
            within(0.001));
    assertThat(desk.ok("bench --no-chat --json").json().at("/results/0/chat").isNull()).isTrue();
  }

  @Test
  void thereIsNothingToMeasureWhileNothingServes() {
    assertThat(desk.run("bench").exits(1).err()).contains("is not serving");
    assertThat(desk.ok("bench --history").out()).contains("has not been measured yet");
  }
}
