package dev.strixup.serving.proof;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What a model answered to the proof: a completion, or the scores of two texts. */
public record ModelAnswer(JsonObject fields) {
  private static final String REMEDY =
      "A flag or a faulty build can cause this, and so can a model that is too small. Check the"
          + " flags, or try other weights or another toolbox.image.";

  /**
   * Returns the supervisor's verdict. The supervisor judges answers because it must work without a
   * controller. In strixup 0.1.0 the field is named {@code right}.
   */
  public boolean makesSense() {
    return fields.getBoolean("makesSense", fields.getBoolean("right", true));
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
   * Shows the answer, and fails {@link Supervisor#ANSWER_CHECK} if it makes no sense.
   *
   * @param speed measures a model that generates text; the answer was the warm-up
   */
  public void report(Checklist checks, Supplier<Optional<Benchmark.Sample>> speed) {
    checks.table(isText() ? completion(speed.get()) : scoreTable());
    if (isText()) {
      checks.note("It completes \"%s\" with \"%s\"".formatted(fields.getString("prompt"), text()));
    }
    check(checks);
  }

  /**
   * Fails {@link Supervisor#ANSWER_CHECK} if the answer makes no sense, without showing the answer.
   */
  public void check(Checklist checks) {
    if (!makesSense()) {
      checks.fail(Supervisor.ANSWER_CHECK, isText() ? wrongText() : wrongScores());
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
            text(),
            speed.map(sample -> "" + Math.round(sample.firstTokenMillis())).orElse(""),
            speed.map(sample -> "" + Math.round(10 * sample.tokensPerSecond()) / 10.0).orElse(""));
  }

  private String text() {
    return fields.getString("text").replaceAll("[\\s\\p{Cc}]+", " ").strip();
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
            .formatted(
                JsonWriter.string(fields.getString("text")),
                JsonWriter.string(fields.getString("chat", fields.getString("answer", "")))),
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
