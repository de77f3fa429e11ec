package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import dev.strixup.toolkit.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/**
 * Tests tool calls and recall from a long context, which can break while easy answers stay correct.
 * The requests use greedy sampling. Those for one ability share a prompt prefix, so the server's
 * cache makes all but the first one quick.
 */
final class AbilityCheck {
  static final String CALL = "call a tool";

  private static final int CALL_TOKENS = 96;
  private static final int RECALL_TOKENS = 24;

  /** The token limit for a model that reasons first, although it was asked not to. */
  private static final int THINKING_TOKENS = 512;

  /** The approximate number of tokens in the facts, the question and the chat template. */
  private static final int FRAME_TOKENS = 128;

  private static final Map<String, Object> NO_THINKING =
      Map.of("enable_thinking", false, "thinking", false, "reasoning_effort", "low");

  /** A line of the data file. */
  private record Question(String text, String answer) {
    static List<Question> of(String rule) {
      return Phrasebook.choices(rule).stream()
          .map(line -> line.split(" => ", 2))
          .map(parts -> new Question(parts[0], parts[1]))
          .toList();
    }
  }

  private final ChatServer server;
  private final int room;
  private boolean thinks;

  AbilityCheck(ChatServer server) {
    this.server = server;
    room = ChatWorkload.usable(server.room(1));
  }

  Map<String, List<Boolean>> run(int promptTokens) {
    return Map.of(
        CALL,
        calls(),
        "recall a fact from " + promptTokens + " tokens of context",
        recalls(Math.min(promptTokens, room - RECALL_TOKENS)));
  }

  private List<Boolean> calls() {
    if (!server.offersTools()) {
      return List.of(false);
    }
    Map<String, Object> request =
        Map.of("tools", ChatServer.tools("check"), "max_tokens", CALL_TOKENS);
    return tries(
        Question.of("weather question"), text -> text, request, room / 2, AbilityCheck::callsFor);
  }

  private List<Boolean> recalls(int tokens) {
    Prompt notes = Prompt.of("long context", -1, 0, tokens);
    int ofAll = server.count(List.of(notes.allFiller())).get(0);
    List<String> lines = new ArrayList<>(notes.filler(tokens - FRAME_TOKENS, ofAll));
    List<Question> facts = Question.of("recall facts");
    int length = lines.size();
    for (int index = 0; index < facts.size(); index++) {
      Question fact = facts.get(index);
      lines.add(
          index + length * index / facts.size(),
          Phrasebook.choices("recall fact").get(0).formatted(fact.text(), fact.answer()));
    }
    String context = String.join("", lines);
    return tries(
        facts,
        text -> context + Phrasebook.choices("recall question").get(0).formatted(text),
        Map.of("max_tokens", RECALL_TOKENS),
        room - tokens,
        (message, answer) -> has(message.getString("content", "") + reasoning(message), answer));
  }

  /**
   * Stops once there is both a success and a failure, because more tries would not change the
   * result.
   */
  private List<Boolean> tries(
      List<Question> questions,
      UnaryOperator<String> prompt,
      Map<String, Object> request,
      int tokensLeft,
      BiPredicate<JsonObject, String> right) {
    List<Boolean> outcomes = new ArrayList<>();
    for (Question question : questions) {
      Map<String, Object> body = new HashMap<>(request);
      body.put("messages", ChatServer.messages(prompt.apply(question.text())));
      body.put("temperature", 0);
      body.put("chat_template_kwargs", NO_THINKING);
      outcomes.add(right.test(message(body, tokensLeft), question.answer()));
      if (outcomes.contains(true) && outcomes.contains(false)) {
        break;
      }
    }
    return outcomes;
  }

  private JsonObject message(Map<String, Object> body, int tokensLeft) {
    if (thinks) {
      body.put("max_tokens", Math.min(THINKING_TOKENS, tokensLeft));
    }
    JsonObject choice = server.reply(body).orElseGet(JsonObject::new);
    JsonObject message = choice.getObject("message", new JsonObject());
    if (!thinks
        && choice.getString("finish_reason", "").equals("length")
        && !reasoning(message).isBlank()) {
      thinks = true;
      return message(body, tokensLeft);
    }
    return message;
  }

  private static String reasoning(JsonObject message) {
    return message.getString("reasoning", "") + message.getString("reasoning_content", "");
  }

  private static boolean callsFor(JsonObject message, String city) {
    return Json.list(message, "tool_calls", JsonObject.class).stream()
        .map(call -> call.getObject("function", new JsonObject()))
        .filter(function -> function.getString("name", "").equals("get_weather"))
        .flatMap(function -> Json.object(function.getString("arguments", "")).stream())
        .anyMatch(arguments -> has(arguments.getString("city", ""), city));
  }

  private static boolean has(String text, String word) {
    return text.toLowerCase(Locale.ROOT).contains(word.toLowerCase(Locale.ROOT));
  }
}
