package dev.strixup.serving.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.strixup.api.Benchmark.Chat;
import dev.strixup.api.Benchmark.Turn;
import dev.strixup.api.StepFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChatWorkloadTest {
  private static final String KINDS = "dev.strixup.serving.bench.ChatWorkload#KINDS";

  private final FakeChatServer server = new FakeChatServer();

  @ParameterizedTest
  @ValueSource(ints = {512, 2048, 6000})
  void eachKindIsSentOnceAtAboutTheLengthAskedForWithTheServersOwnSampling(int length) {
    Chat chat = measure(length, 256, 1);

    assertThat(chat.turns())
        .extracting(Turn::kind)
        .containsExactly("prose", "code", "edit", "tool", "long context", "reasoning");
    assertThat(turns(1))
        .hasSize(6)
        .allSatisfy(
            body -> {
              assertThat(FakeChatServer.tokens(body)).isBetween(length - 100, length + 40);
              assertThat(body.keySet()).isSubsetOf("messages", "max_tokens", "seed", "tools");
              assertThat(body).containsEntry("max_tokens", 256);
            })
        .filteredOn(body -> body.containsKey("tools"))
        .hasSize(1);
  }

  @Test
  void requestsSideBySideHaveDifferentPromptsAndTheRatesAreThoseOfOne() {
    Chat chat = measure(512, 64, 4);

    assertThat(turns(4)).extracting(FakeChatServer::text).hasSize(24).doesNotHaveDuplicates();
    assertThat(chat.turns())
        .allSatisfy(
            turn -> {
              assertThat(turn.promptTokensPerSecond()).isCloseTo(100, within(0.01));
              assertThat(turn.tokensPerSecond()).isCloseTo(10, within(0.01));
              assertThat(List.of(turn.drafted(), turn.accepted())).containsExactly(8L, 6L);
            });
  }

  @Test
  void aSetIsTheSameForEveryServerAndNoServerSeesItTwice() {
    FakeChatServer other = new FakeChatServer();
    new ChatWorkload(other, 512, 64, 1).measure(0, kind -> {});

    assertThat(measure(512, 64, 1).set()).isZero();
    assertThat(server.bodies).isEqualTo(other.bodies);
    assertThat(measure(512, 64, 1).set()).isOne();
    assertThat(server.bodies).extracting(FakeChatServer::text).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @FieldSource(KINDS)
  void theTasksOfFiftySetsDifferAndAreShortAndWhole(String kind) {
    assertThat(IntStream.range(0, 50).mapToObj(set -> Prompt.of(kind, set, 0, 0).bare()))
        .doesNotHaveDuplicates()
        .allSatisfy(task -> assertThat(task).hasSizeLessThan(300).doesNotContain("${"));
  }

  /** Drafting by n-grams looks for a dozen tokens that it has seen before. */
  @ParameterizedTest
  @FieldSource(KINDS)
  void hardlyAnyRunOfTenWordsComesTwiceWithinASetOrAcrossSets(String kind) {
    List<List<String>> runs = new ArrayList<>();
    for (int set = 0; set < 5; set++) {
      List<String> words = List.of(Prompt.of(kind, set, 0, 2048).allFiller().split("\\W+"));
      IntStream.range(0, words.size() - 10).forEach(at -> runs.add(words.subList(at, at + 10)));
    }

    assertThat(Set.copyOf(runs).size()).isGreaterThan(runs.size() * 995 / 1000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerThatLacksOrRefusesToolsIsAskedForTheCallAsText(boolean claimsTools) {
    server.tools = claimsTools;
    server.refuses = body -> claimsTools && body.containsKey("tools");
    measure(512, 64, 1);

    assertThat(turns(1).get(3)).containsKey("messages").doesNotContainKey("tools");
    assertThat(FakeChatServer.text(turns(1).get(3))).contains("send_mail(to, subject, body)");
  }

  @Test
  void aModelWithoutATemplateIsMeasuredThroughCompletionsUpToTheEndOfItsContext() {
    server.context = 256;
    server.refuses = body -> body.containsKey("messages");

    assertThat(measure(191, 64, 1).turns()).hasSize(6);
    assertThat(server.bodies).hasSize(6).allMatch(body -> body.containsKey("prompt"));
  }

  @Test
  void aVeryShortAnswerGetsTheRateOfTheOthers() {
    server.answerLength = body -> body.containsKey("tools") ? 3 : 40;

    assertThat(measure(512, 64, 1).turns().get(3).tokensPerSecond()).isCloseTo(10, within(0.01));
  }

  @Test
  void ifAllAnswersAreVeryShortTheRateIsThatOfAForcedOne() {
    server.answerLength = body -> 1;

    assertThat(measure(512, 64, 1).turns())
        .extracting(Turn::tokensPerSecond)
        .containsOnly(FakeChatServer.FORCED_RATE);
  }

  @Test
  void aServerThatRefusesEveryFormFailsWithItsOwnWords() {
    server.refuses = body -> true;

    assertThatThrownBy(() -> measure(512, 64, 1))
        .isInstanceOfSatisfying(
            StepFailure.class,
            failure -> assertThat(failure.problem().evidence()).isEqualTo("400: not this"));
  }

  private Chat measure(int prompt, int output, int concurrency) {
    return new ChatWorkload(server, prompt, output, concurrency).measure(0, kind -> {});
  }

  /** The requests after the warm-up. */
  private List<Map<String, Object>> turns(int concurrency) {
    return server.bodies.subList(concurrency, server.bodies.size());
  }
}
