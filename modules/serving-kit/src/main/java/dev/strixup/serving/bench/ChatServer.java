package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The server operations that chat turns need. Each method throws {@link Away} if the server does
 * not answer.
 */
interface ChatServer {
  String CHAT = "/v1/chat/completions";
  String COMPLETIONS = "/v1/completions";

  /** Returns the most tokens that each request may have at this concurrency. */
  int room(int concurrency);

  /** Whether tools reach the model, as far as is known without trying. */
  boolean offersTools();

  /** The number of tokens in each text. */
  List<Integer> count(List<String> texts);

  /**
   * Returns the first set, starting at this one, that the server has not seen, and marks it as
   * seen.
   */
  int claim(int set);

  /** Sends requests concurrently with no prompt cache, and times them. */
  Round time(String path, List<Map<String, Object>> bodies);

  /**
   * Measures a round of exactly this size, whose requests cannot end early. Returns the rate of one
   * request.
   */
  double forcedTokensPerSecond(int promptTokens, int outputTokens, int concurrency);

  /** Returns the first choice of a chat response, or empty if the server refuses the request. */
  Optional<JsonObject> reply(Map<String, Object> body);

  static List<Object> messages(String prompt) {
    return List.of(Map.of("role", "user", "content", prompt));
  }

  static List<JsonObject> tools(String purpose) {
    String file = Command.resource(ChatServer.class, "chat-tools.json");
    return Json.list(Json.object(file).orElseThrow(), purpose, JsonObject.class);
  }

  /**
   * The totals for a round of concurrent requests.
   *
   * @param refusal why the server did not answer them all; empty if it did
   * @param reading the seconds until the first token
   * @param written the tokens after the first
   * @param writing the seconds taken to generate those tokens
   */
  record Round(
      String refusal,
      int read,
      double reading,
      int written,
      double writing,
      long drafted,
      long accepted,
      boolean disturbed) {
    static Round refused(String refusal) {
      return new Round(refusal, 0, 0, 0, 0, 0, 0, false);
    }
  }

  /** The server does not answer. */
  final class Away extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
