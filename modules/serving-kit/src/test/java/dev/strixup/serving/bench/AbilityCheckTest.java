package dev.strixup.serving.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AbilityCheckTest {
  private static final String RECALL = "recall a fact from 2048 tokens of context";

  private final FakeChatServer server = new FakeChatServer();

  @Test
  void anAbleModelSucceedsAtEveryTryAndTheRecallIsAsLongAsAsked() {
    server.replies = AbilityCheckTest::able;

    assertThat(run()).containsOnlyKeys(AbilityCheck.CALL, RECALL);
    assertThat(run().values()).containsOnly(List.of(true, true, true));
    assertThat(server.bodies)
        .filteredOn(body -> !body.containsKey("tools"))
        .allSatisfy(body -> assertThat(FakeChatServer.tokens(body)).isBetween(1948, 2068));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "get_weather | {\"city\": \"Lisbon Nairobi Oslo",
        "get_weather | {\"town\": \"Lisbon Nairobi Oslo\"}",
        "get_weather | {\"city\": \"Rome\"}",
        "get_wether  | {\"city\": \"Lisbon Nairobi Oslo\"}"
      })
  void aCorruptCallFails(String name, String arguments) {
    server.replies = body -> call(name, arguments);

    assertThat(run().get(AbilityCheck.CALL)).containsExactly(false, false, false);
  }

  @Test
  void aModelThatSeesOnlyTheEndOfItsContextDoesNotRecall() {
    server.replies =
        body -> {
          String text = FakeChatServer.text(body);
          return able(Map.of("prompt", text.substring(Math.max(0, text.length() - 1000))));
        };

    assertThat(run().get(RECALL)).containsExactly(false, false, false);
  }

  @Test
  void theTriesEndOnceTheyDisagree() {
    server.replies = body -> call("get_weather", "{\"city\": \"Lisbon\"}");

    assertThat(run().get(AbilityCheck.CALL)).containsExactly(true, false);
  }

  @Test
  void aModelThatThinksFirstGetsRoomForIt() {
    server.replies =
        body ->
            FakeChatServer.limit(body) < 200
                ? choice("length", Map.of("reasoning_content", "Let me think"))
                : able(body);

    assertThat(run().values()).containsOnly(List.of(true, true, true));
    assertThat(server.bodies).hasSize(7);
  }

  @Test
  void aRefusalIsAFailedTryAndAServerWithoutToolsIsNotAskedToCallOne() {
    server.tools = false;
    server.refuses = body -> true;

    assertThat(run().values()).allSatisfy(tries -> assertThat(tries).containsOnly(false));
    assertThat(server.bodies).noneMatch(body -> body.containsKey("tools"));
  }

  private Map<String, List<Boolean>> run() {
    return new AbilityCheck(server).run(2048);
  }

  private static JsonObject able(Map<String, Object> body) {
    String text = FakeChatServer.text(body);
    if (body.containsKey("tools")) {
      return call("get_weather", "{\"city\": \"" + text + "\"}");
    }
    Matcher fact = Pattern.compile("(?s)this: ([^\n]+) is (\\w+)\\..*what is \\1\\?").matcher(text);
    return choice("stop", Map.of("content", fact.find() ? fact.group(2) : "I do not know."));
  }

  private static JsonObject call(String name, String arguments) {
    JsonObject function = new JsonObject(Map.of("name", name, "arguments", arguments));
    return choice(
        "tool_calls", Map.of("tool_calls", List.of(new JsonObject(Map.of("function", function)))));
  }

  private static JsonObject choice(String end, Map<String, Object> message) {
    return new JsonObject(Map.of("finish_reason", end, "message", new JsonObject(message)));
  }
}
