package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What chat turns need of a server. Each method throws {@link Away} if it does not answer. */
interface ChatServer {
  String CHAT = "/v1/chat/completions";
  String COMPLETIONS = "/v1/completions";

  /** The most tokens that each of so many requests side by side may have. */
  int room(int concurrency);

  /** Whether tools reach the model, as far as is known without trying. */
  boolean offersTools();

  /** The number of tokens in each text. */
  List<Integer> count(List<String> texts);

  /** Gives the first set from this one on that the server has not seen, and marks it as seen. */
  int claim(int set);

  /** Sends requests side by side with no prompt cache, and times them. */
  Round time(String path, List<Map<String, Object>> bodies);

  /** A round of exactly this size, whose requests cannot end early. Gives one request's rate. */
  double forcedTokensPerSecond(int promptTokens, int outputTokens, int concurrency);

  /** The first choice of a chat's answer. Nothing if the server refuses the request. */
  Optional<JsonObject> reply(Map<String, Object> body);

  static List<Object> messages(String prompt) {
    return List.of(Map.of("role", "user", "content", prompt));
  }

  static List<JsonObject> tools(String purpose) {
    String file = Command.resource(ChatServer.class, "chat-tools.json");
    return Json.list(Json.object(file).orElseThrow(), purpose, JsonObject.class);
  }

  /**
   * The sums over requests that ran side by side.
   *
   * @param refusal why the server did not answer them all; empty if it did
   * @param reading the seconds until the first token
   * @param written the tokens after the first
   * @param writing the seconds that those took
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
