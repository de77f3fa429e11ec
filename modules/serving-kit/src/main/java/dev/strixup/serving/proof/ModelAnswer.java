package dev.strixup.serving.proof;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import dev.strixup.serving.live.Pages;
import dev.strixup.serving.live.ServerClient;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a model answered to the proof: a completion, or the scores of two texts.
 *
 * @param chat what it answered in a chat, if it had to be asked
 */
public record ModelAnswer(JsonObject fields, boolean makesSense, String chat) {
  public static final String CHECK = "answer";

  private static final String REMEDY =
      "A flag or a faulty build can cause this, and so can a model that is too small. Check the"
          + " flags, or try other weights or another toolbox.image.";

  private static final String COMPLETIONS = "/v1/completions";
  private static final String CHAT = "/v1/chat/completions";
  private static final Pattern PARIS = Pattern.compile("(?i)paris");
  private static final Pattern MONTHS = Pattern.compile("^\\W*May\\W+June\\W+July");

  /** A model that gets the first question wrong is given others. Empty while it does not answer. */
  static Optional<ModelAnswer> judge(JsonObject fields, ServerClient server) {
    if (fields.has("scores")) {
      List<Double> scores =
          Json.list(fields, "scores", JsonObject.class).stream().map(ModelAnswer::score).toList();
      return Optional.of(new ModelAnswer(fields, scores.get(1) > scores.get(0), ""));
    }
    if (PARIS.matcher(fields.getString("text")).find()) {
      return Optional.of(new ModelAnswer(fields, true, ""));
    }
    // The smallest models know no capitals.
    Optional<Boolean> knowsMonths = months(server).map(text -> MONTHS.matcher(text).find());
    if (knowsMonths.orElse(true) || !fields.getBoolean("chats")) {
      return knowsMonths.map(right -> new ModelAnswer(fields, right, ""));
    }
    // Some models make sense only in a chat, and some think aloud before they answer.
    return capital(server).map(text -> new ModelAnswer(fields, PARIS.matcher(text).find(), text));
  }

  private static Optional<String> months(ServerClient server) {
    String prompt = "The months are January, February, March, April,";
    return server
        .generate(COMPLETIONS, Map.of("prompt", prompt, "max_tokens", 8, "temperature", 0))
        .map(pages -> text(pages, COMPLETIONS, "choices", 0, "text"));
  }

  private static Optional<String> capital(ServerClient server) {
    Object question = List.of(Map.of("role", "user", "content", "What is the capital of France?"));
    return server
        .generate(CHAT, Map.of("messages", question, "max_tokens", 200, "temperature", 0))
        .map(
            pages ->
                Stream.of("reasoning", "reasoning_content", "content")
                    .map(part -> text(pages, CHAT, "choices", 0, "message", part))
                    .collect(Collectors.joining()));
  }

  private static String text(Pages pages, Object... way) {
    return pages.value(String.class, List.of(way)).orElse("");
  }

  private static double score(JsonObject row) {
    String score = row.getString("score", "");
    return score.matches("-?\\d.*") ? Double.parseDouble(score) : Double.NaN;
  }

  /** False for an embedding or reranking model. */
  public boolean isText() {
    return !fields.has("scores");
  }

  /**
   * Shows the answer, and fails {@link #CHECK} if it makes no sense.
   *
   * @param speed measures a model that generates text; the answer was the warm-up
   */
  public void report(Checklist checks, Supplier<Optional<Benchmark.Sample>> speed) {
    checks.table(isText() ? completion(speed.get()) : scoreTable());
    if (!makesSense()) {
      checks.fail(CHECK, isText() ? wrongText() : wrongScores());
    }
  }

  private Table completion(Optional<Benchmark.Sample> speed) {
    return Table.of(
            "completions",
            "A completion of \"" + fields.getString("prompt") + "\"",
            Table.text("text", "The model wrote"),
            Table.number("firstTokenMillis", "First token (ms)"),
            Table.number("tokensPerSecond", "Tokens/s"))
        .row(
            fields.getString("text").replaceAll("[\\s\\p{Cc}]+", " ").strip(),
            speed.map(sample -> "" + Math.round(sample.firstTokenMillis())).orElse(""),
            speed.map(sample -> "" + Math.round(10 * sample.tokensPerSecond()) / 10.0).orElse(""));
  }

  private Table scoreTable() {
    Table table =
        Table.of(
            "scores",
            "How well two texts match \"" + fields.getString("query") + "\"",
            Table.text("text", "Text"),
            Table.number("score", "Score"));
    for (JsonObject row : scores()) {
      double score = score(row);
      table =
          table.row(
              row.getString("text"),
              Double.isNaN(score) ? "" : String.format(Locale.ROOT, "%.3f", score));
    }
    return table;
  }

  private Problem wrongText() {
    return new Problem(
        "The model does not say that the capital of France is Paris",
        "It completed: %s\nIt answered: %s"
            .formatted(JsonWriter.string(fields.getString("text")), JsonWriter.string(chat)),
        REMEDY);
  }

  private Problem wrongScores() {
    return new Problem(
        "The model does not score the answer to \"%s\" above an unrelated text"
            .formatted(fields.getString("query")),
        scores().stream()
            .map(row -> row.getString("score") + " for " + JsonWriter.string(row.get("text")))
            .collect(Collectors.joining("\n")),
        REMEDY);
  }

  private List<JsonObject> scores() {
    return Json.list(fields, "scores", JsonObject.class);
  }
}
