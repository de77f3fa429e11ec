package dev.strixup.cli.view;

import static dev.strixup.cli.view.Report.Markup.text;

import dev.strixup.cli.view.Report.Markup;
import dev.strixup.runtime.bench.Comparison;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.bench.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The table of all results on {@link BenchPage}, newest first. The older ones are folded away. */
final class BenchList {
  private static final int MOST_SHOWN = 15;

  private BenchList() {}

  static Markup of(List<Comparison> all) {
    if (all.size() < 2) {
      return Markup.NONE;
    }
    List<List<Markup>> rows = new ArrayList<>();
    all.forEach(each -> rows.add(0, row(rows.size() + 1, each)));
    int shown = Math.min(MOST_SHOWN, rows.size());
    List<List<Markup>> older = rows.subList(shown, rows.size());
    return Report.section(
        "All results",
        "Each row shows the tokens per second of the first test, and the seconds for a"
            + " typical turn.",
        Markup.all(
            List.of(
                table(rows.subList(0, shown)),
                older.isEmpty()
                    ? Markup.NONE
                    : Report.folded(Words.count(older.size(), "earlier result"), table(older)))));
  }

  private static Markup table(List<List<Markup>> rows) {
    return Report.table(
        "ttnnnw",
        List.of("Result", "Model and test", "Prompt", "Generated", "Turn", "Notes"),
        rows);
  }

  private static List<Markup> row(int number, Comparison each) {
    BenchResult result = each.result();
    Optional<Point> point = result.points().stream().findFirst();
    BenchView view = new BenchView(each);
    List<Markup> rates =
        view.tests().stream()
            .limit(2)
            .map(
                test -> above(Figures.rate(test.rate().mean()), Report.change(test.change(), true)))
            .toList();
    return List.of(
        above("#" + number, text(Words.date(result.at())).in("span", "faint")),
        above(
            result.model(),
            text(point.map(it -> it.load().summary()).orElse("")).in("span", "faint")),
        point.isPresent() ? rates.get(0) : Markup.NONE,
        point.isPresent() ? rates.get(1) : Markup.NONE,
        view.chat()
            .map(
                chat ->
                    above(
                        Figures.seconds(chat.chat().secondsPerTurn()),
                        Report.change(chat.change(), false)))
            .orElse(Markup.NONE),
        notes(view));
  }

  private static Markup notes(BenchView view) {
    List<Markup> notes = new ArrayList<>();
    if (!view.comparison().result().correct()) {
      notes.add(text("Wrong answers").in("div", "bad"));
    }
    view.disturbance().ifPresent(any -> notes.add(text("Had other requests").in("div", "bad")));
    List<String> changed = List.copyOf(view.comparison().differences().keySet());
    if (!changed.isEmpty()) {
      List<Markup> lines = view.changes().stream().map(line -> text(line).in("div", "")).toList();
      String names =
          changed.size() > 3
              ? Words.count(changed.size(), "condition")
              : String.join(", ", changed);
      notes.add(Report.folded("Changed: " + names, Markup.all(lines)));
    }
    return Markup.all(notes);
  }

  private static Markup above(String first, Markup second) {
    return Markup.all(List.of(text(first).in("div", ""), second));
  }
}
