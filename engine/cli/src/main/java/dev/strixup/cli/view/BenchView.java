package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.bench.Comparison;
import dev.strixup.runtime.bench.Delta;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Point;
import dev.strixup.workflows.bench.Spread;
import dev.strixup.workflows.bench.StoredAnswers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A benchmark's result, as Markdown that reads well in a terminal too. */
public record BenchView(Comparison comparison) {
  static final String NOISE =
      "(noise) marks a change that is within the normal variation between benchmarks.";

  /** One line of the table. */
  record Test(String name, Point point, Spread rate, Optional<Delta> change, boolean prompt) {}

  public List<String> text() {
    BenchResult result = comparison.result();
    List<String> lines = new ArrayList<>();
    lines.add("**" + result.model() + "**, " + Words.date(result.at()));
    lines.add("");
    lines.addAll(table(rows()));
    lines.add("");
    chat()
        .ifPresent(
            chat -> {
              lines.addAll(table(chat.rows()));
              lines.add("");
            });
    remarks().forEach(remark -> lines.add("- " + remark));
    return lines;
  }

  List<Test> tests() {
    List<Test> tests = new ArrayList<>();
    for (Point point : comparison.result().points()) {
      tests.add(test(point.load().promptTest(), point, Point::promptTokensPerSecond, true));
      tests.add(test(point.load().outputTest(), point, Point::tokensPerSecond, false));
    }
    return tests;
  }

  Optional<ChatView> chat() {
    return Optional.ofNullable(comparison.result().conversation())
        .map(chat -> new ChatView(chat, comparison.changeOfTurn()));
  }

  String legend() {
    return "Mean ± deviation of "
        + Words.count(comparison.result().runs(), "run")
        + "; (cN) is N requests together.";
  }

  Optional<String> disturbance() {
    boolean disturbed =
        comparison.result().points().stream().anyMatch(Point::disturbed)
            || chat().filter(view -> view.chat().disturbed()).isPresent();
    return disturbed
        ? Optional.of(
            "(!) The server had other requests during the test, so its real speed is higher.")
        : Optional.empty();
  }

  /** Returns the verdict on the model's answers. */
  List<String> verdict() {
    StoredAnswers answers = comparison.result().answers();
    if (!comparison.result().correct()) {
      return answers.faults().stream().map(fault -> "THE ANSWERS ARE WRONG. " + fault).toList();
    }
    StringBuilder line = new StringBuilder("The answers are right.");
    new TreeMap<>(answers.abilities())
        .forEach(
            (name, success) ->
                line.append(
                    switch (success) {
                      case ALWAYS -> " The model can " + name + ".";
                      case SOMETIMES -> " The model can sometimes " + name + ".";
                      case NEVER -> " The model did not " + name + ".";
                    }));
    return List.of(line.toString());
  }

  /** Returns the conditions that affect the figures, by name. */
  Map<String, String> conditions() {
    BenchResult result = comparison.result();
    Map<String, String> conditions = new LinkedHashMap<>();
    if (!result.commit().isEmpty()) {
      conditions.put("commit", result.commit());
    }
    conditions.putAll(result.conditions());
    conditions.replaceAll((name, value) -> Layout.brief(value));
    return conditions;
  }

  /** Returns the notes that follow the tables. */
  private List<String> remarks() {
    List<String> lines = new ArrayList<>(List.of(legend()));
    chat().map(ChatView::legend).ifPresent(lines::add);
    disturbance().ifPresent(lines::add);
    lines.addAll(verdict());
    conditions().forEach((name, value) -> lines.add(name + ": " + value));
    lines.addAll(changes());
    comparison.baseline().ifPresent(any -> lines.add(NOISE));
    return lines;
  }

  /**
   * Returns the short form for a list of results: the figures, and only the conditions that differ
   * from the baseline.
   */
  public List<String> inHistory() {
    BenchResult result = comparison.result();
    List<String> lines = new ArrayList<>();
    lines.add(
        Terminal.Style.BOLD.on(Words.date(result.at()) + "  " + result.model())
            + (result.correct() ? "" : Terminal.Style.RED.on("  wrong answers")));
    lines.addAll(Words.columns(rows()));
    chat().ifPresent(chat -> lines.add("  " + chat.line()));
    changes().forEach(line -> lines.add("  " + line));
    return lines;
  }

  public List<Map<String, @Nullable Object>> json() {
    BenchResult result = comparison.result();
    List<Map<String, @Nullable Object>> objects = new ArrayList<>();
    for (Point point : result.points()) {
      Map<String, @Nullable Object> object = new LinkedHashMap<>();
      object.put("at", Instant.ofEpochMilli(result.at()).toString());
      object.put("model", result.model());
      object.put("commit", result.commit());
      object.put("promptTokens", point.load().promptTokens());
      object.put("outputTokens", point.load().outputTokens());
      object.put("depth", point.load().depth());
      object.put("concurrency", point.load().concurrency());
      object.put("runs", result.runs());
      put(object, "promptTokensPerSecond", point, Point::promptTokensPerSecond);
      put(object, "tokensPerSecond", point, Point::tokensPerSecond);
      put(object, "firstTokenMillis", point, Point::firstTokenMillis);
      object.put("disturbed", point.disturbed());
      object.put("correct", result.correct());
      object.put("faults", result.answers().faults());
      object.put("abilities", abilities());
      object.put("chat", chat().map(ChatView::json).orElse(null));
      object.put("conditions", result.conditions());
      object.put("differences", comparison.differences());
      objects.add(object);
    }
    return objects;
  }

  private List<List<String>> rows() {
    boolean compared = comparison.baseline().isPresent();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("test", "tokens/s", "first token, ms", "change"));
    for (Test test : tests()) {
      rows.add(
          List.of(
              test.name() + (test.point().disturbed() ? " (!)" : ""),
              Figures.spread(test.rate(), 1),
              test.prompt() ? Figures.spread(test.point().firstTokenMillis(), 0) : "",
              Figures.change(test.change())));
    }
    return rows.stream().map(row -> compared ? row : row.subList(0, 3)).toList();
  }

  List<String> changes() {
    List<String> lines = new ArrayList<>();
    Map<String, List<String>> differences = comparison.differences();
    comparison
        .baseline()
        .ifPresent(
            then ->
                lines.add(
                    "The change is against "
                        + Words.date(then.at())
                        + (differences.isEmpty() ? ", when all else was the same." : ".")));
    differences.forEach(
        (name, values) ->
            lines.add(
                "%s was %s, and is %s"
                    .formatted(name, Layout.brief(values.get(0)), Layout.brief(values.get(1)))));
    return lines;
  }

  private static List<String> table(List<List<String>> rows) {
    List<Integer> widths =
        IntStream.range(0, rows.get(0).size())
            .mapToObj(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toList();
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      lines.add(
          IntStream.range(0, row.size())
              .mapToObj(
                  column ->
                      ("%" + (column == 0 ? "-" : "") + widths.get(column) + "s")
                          .formatted(row.get(column)))
              .collect(joining(" | ", "| ", " |")));
    }
    lines.add(
        1,
        IntStream.range(0, widths.size())
            .mapToObj(column -> "-".repeat(widths.get(column) + 1) + (column == 0 ? "-" : ":"))
            .collect(joining("|", "|", "|")));
    return lines;
  }

  private Map<String, String> abilities() {
    Map<String, String> abilities = new TreeMap<>();
    comparison
        .result()
        .answers()
        .abilities()
        .forEach((name, success) -> abilities.put(name, Words.lower(success)));
    return abilities;
  }

  private Test test(String name, Point point, Function<Point, Spread> rate, boolean prompt) {
    return new Test(name, point, rate.apply(point), comparison.change(point, rate), prompt);
  }

  private void put(
      Map<String, @Nullable Object> object,
      String name,
      Point point,
      Function<Point, Spread> figure) {
    object.put(name, Figures.rounded(figure.apply(point).mean(), 2));
    object.put(name + "Deviation", Figures.rounded(figure.apply(point).deviation(), 2));
    comparison.change(point, figure).ifPresent(delta -> object.putAll(Figures.json(name, delta)));
  }
}
