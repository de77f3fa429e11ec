package dev.strixup.cli.view;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.runtime.bench.Delta;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The frame and the parts of a page of measurements, which needs no other file. A parameter of type
 * {@link Markup} is HTML already, and every string is plain text.
 */
final class Report {
  /** HTML in which all text has been escaped. */
  record Markup(String html) {
    static final Markup NONE = new Markup("");

    static Markup text(String raw) {
      return new Markup(Html.text(raw));
    }

    static Markup all(List<Markup> parts) {
      return new Markup(parts.stream().map(Markup::html).collect(joining()));
    }

    /** {@code style} is a class of {@code report.css}, or empty. */
    Markup in(String element, String style) {
      String attribute = style.isEmpty() ? "" : " class=\"" + style + "\"";
      return new Markup("<" + element + attribute + ">" + html + "</" + element + ">");
    }
  }

  private Report() {}

  static String page(String command, String title, String summary, List<Markup> body) {
    return Html.page(
        "report.html",
        Map.of(
            "command", Html.text(command),
            "title", Html.text(title),
            "summary", Html.text(summary),
            "style", Command.resource(Report.class, "report.css"),
            "body", body.stream().map(Markup::html).collect(joining("\n"))));
  }

  static Markup section(String heading, String explanation, Markup content) {
    return Markup.all(
        List.of(
            Markup.text(heading).in("h2", ""), Markup.text(explanation).in("p", "faint"), content));
  }

  /** One large figure. Several go into a {@code div} of the class {@code tiles}. */
  static Markup tile(String name, String figure, String unit, Markup remark) {
    return Markup.all(
            List.of(
                Markup.text(name).in("div", ""),
                Markup.text(figure).in("b", ""),
                Markup.text(unit).in("div", "faint"),
                remark))
        .in("div", "");
  }

  /** {@code styles} has one letter for each column: t for text, n for a number, w for wide. */
  static Markup table(String styles, List<String> headings, List<List<Markup>> rows) {
    Markup head = row("th", styles, headings.stream().map(Markup::text).toList());
    Markup body = Markup.all(rows.stream().map(cells -> row("td", styles, cells)).toList());
    return Markup.all(List.of(head, body)).in("table", "").in("div", "table");
  }

  static Markup folded(String summary, Markup content) {
    return Markup.all(List.of(Markup.text(summary).in("summary", ""), content)).in("details", "");
  }

  /** A bar in a table's cell, of a share from 0 to 1 of its width. */
  static Markup bar(double share, int series) {
    return new Markup(
        "<i class=\"bar series-%d\" style=\"width:%s%%\"></i>"
            .formatted(series, Figures.number(99 * share, 1)));
  }

  /** Coloured only if it is more than noise. */
  static Markup change(Optional<Delta> change, boolean moreIsBetter) {
    String style =
        change
            .filter(delta -> !delta.withinNoise())
            .map(delta -> (delta.percent() > 0) == moreIsBetter ? "good" : "bad")
            .orElse("faint");
    return Markup.text(Figures.change(change)).in("span", style);
  }

  private static Markup row(String element, String styles, List<Markup> cells) {
    return Markup.all(
            IntStream.range(0, cells.size())
                .mapToObj(column -> cells.get(column).in(element, style(styles.charAt(column))))
                .toList())
        .in("tr", "");
  }

  private static String style(char letter) {
    return switch (letter) {
      case 'n' -> "number";
      case 'w' -> "wide";
      default -> "";
    };
  }
}
