package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** A fake server with four characters per token. It reads 100 tokens a second and writes 10. */
final class FakeChatServer implements ChatServer {
  static final double FORCED_RATE = 7;
  private static final int TEMPLATE = 30;

  final List<Map<String, Object>> bodies = new ArrayList<>();
  int context = 8192;
  boolean tools = true;
  Predicate<Map<String, Object>> refuses = body -> false;
  ToIntFunction<Map<String, Object>> answerLength = FakeChatServer::limit;
  Function<Map<String, Object>, JsonObject> replies = body -> new JsonObject();
  private final Set<Integer> seen = new HashSet<>();

  static String text(Map<String, Object> body) {
    return String.valueOf(
        body.get("messages") instanceof List<?> messages
            ? ((Map<?, ?>) messages.get(0)).get("content")
            : body.get("prompt"));
  }

  static int tokens(Map<String, Object> body) {
    return text(body).length() / 4
        + (body.containsKey("messages") ? TEMPLATE : 0)
        + (body.containsKey("tools") ? 130 : 0);
  }

  static int limit(Map<String, Object> body) {
    return new JsonObject(body).getInt("max_tokens");
  }

  @Override
  public int room(int concurrency) {
    return context;
  }

  @Override
  public boolean offersTools() {
    return tools;
  }

  @Override
  public List<Integer> count(List<String> texts) {
    return texts.stream().map(text -> text.length() / 4).toList();
  }

  @Override
  public int claim(int set) {
    return seen.add(set) ? set : claim(set + 1);
  }

  @Override
  public Round time(String path, List<Map<String, Object>> sent) {
    if (sent.stream().anyMatch(refuses.or(body -> tokens(body) + limit(body) > context))) {
      return Round.refused("400: not this");
    }
    bodies.addAll(sent);
    int read = sent.stream().mapToInt(FakeChatServer::tokens).sum();
    int written = sent.stream().mapToInt(answerLength).sum() - sent.size();
    // The first tokens of a very short answer arrive all at once.
    return new Round(
        "", read, read / 100.0, written, written < 4 ? 1e-4 : written / 10.0, 8, 6, false);
  }

  @Override
  public double forcedTokensPerSecond(int promptTokens, int outputTokens, int concurrency) {
    return FORCED_RATE;
  }

  @Override
  public Optional<JsonObject> reply(Map<String, Object> body) {
    bodies.add(Map.copyOf(body));
    return refuses.test(body) ? Optional.empty() : Optional.of(replies.apply(body));
  }
}
