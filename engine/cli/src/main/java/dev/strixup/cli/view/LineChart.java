package dev.strixup.cli.view;

import dev.strixup.cli.view.Report.Markup;
import dev.strixup.workflows.bench.Spread;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;

/** Lines through labelled points, over a scale that starts at zero. */
record LineChart(String title, List<Series> series) {
  private static final int LEFT = 40;
  private static final int WIDTH = 420;
  private static final int MARGIN = 22;
  private static final int TOP = 20;
  private static final int HEIGHT = 130;
  private static final int COLOURS = 4;

  /** The room that a label needs. */
  private static final int LABEL_WIDTH = 32;

  private static final int LABEL_HEIGHT = 12;

  /** {@code name} is left out of the key if it is empty. */
  record Series(String name, List<Dot> dots) {}

  /**
   * One point.
   *
   * @param tick its label on the axis
   * @param hint shown when the pointer is over it
   * @param wrong whether it is drawn as a warning, and left out of the line
   */
  record Dot(double x, String tick, Spread value, String hint, boolean wrong) {}

  private record Place(long x, long y) {
    boolean crowds(Place other) {
      return Math.abs(x - other.x) < LABEL_WIDTH && Math.abs(y - other.y) < LABEL_HEIGHT;
    }
  }

  Markup draw() {
    StringBuilder key = new StringBuilder();
    StringBuilder svg = new StringBuilder(scale());
    List<Place> labels = new ArrayList<>();
    for (int index = 0; index < series.size(); index++) {
      Series each = series.get(index);
      String colour = "series-" + index % COLOURS;
      if (!each.name().isEmpty()) {
        key.append(Markup.text("● " + each.name()).in("span", "key " + colour).html());
      }
      svg.append(new Markup(line(each, labels)).in("g", colour).html());
    }
    return new Markup(
        "<figure><figcaption>%s %s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%1$s\">%s</svg></figure>\n"
            .formatted(Html.text(title), key, LEFT + WIDTH, TOP + HEIGHT + 22, svg));
  }

  private String scale() {
    StringBuilder svg = new StringBuilder();
    for (int step = 0; step * step() <= top(); step++) {
      double value = step * step();
      svg.append(
          "<path class=\"grid\" d=\"M%d %dh%d\"/><text class=\"scale\" x=\"%d\" y=\"%d\">%s</text>"
              .formatted(LEFT, y(value), WIDTH, LEFT - 6, y(value) + 4, plain(value)));
    }
    List<Place> ticks = new ArrayList<>();
    for (Dot dot : dots()) {
      svg.append(label("", new Place(x(dot), TOP + HEIGHT + 16), dot.tick(), ticks));
    }
    return svg.toString();
  }

  private String line(Series each, List<Place> labels) {
    StringBuilder points = new StringBuilder();
    StringBuilder marks = new StringBuilder();
    for (Dot dot : each.dots()) {
      double mean = dot.value().mean();
      long high = y(mean + dot.value().deviation());
      long low = y(Math.max(0, mean - dot.value().deviation()));
      if (!dot.wrong()) {
        points.append(x(dot)).append(',').append(y(mean)).append(' ');
      }
      Place place = new Place(x(dot), y(mean) + (closeBelowAnother(dot) ? 17 : -9));
      String mark =
          "<title>%s</title><path class=\"spread\" d=\"M%d %dV%d\"/><circle cx=\"%2$d\" cy=\"%d\" r=\"3.5\"/>"
                  .formatted(Html.text(dot.hint()), x(dot), high, low, y(mean))
              + label("value", place, Figures.brief(mean), labels);
      marks.append(new Markup(mark).in("g", dot.wrong() ? "wrong" : "").html());
    }
    return "<polyline points=\"" + points + "\"/>" + marks;
  }

  private boolean closeBelowAnother(Dot dot) {
    double mean = dot.value().mean();
    return dots().stream()
        .filter(other -> x(other) == x(dot) && other.value().mean() > mean)
        .anyMatch(other -> y(mean) - y(other.value().mean()) < 2 * LABEL_HEIGHT);
  }

  /** Draws a label, unless it would overlap another. */
  private static String label(String style, Place place, String text, List<Place> taken) {
    if (taken.stream().anyMatch(place::crowds)) {
      return "";
    }
    taken.add(place);
    return "<text class=\"%s\" x=\"%d\" y=\"%d\">%s</text>"
        .formatted(style, place.x(), place.y(), Html.text(text));
  }

  private List<Dot> dots() {
    return series.stream().flatMap(each -> each.dots().stream()).toList();
  }

  private long x(Dot dot) {
    var all = dots().stream().mapToDouble(Dot::x).summaryStatistics();
    double share = (dot.x() - all.getMin()) / Math.max(1, all.getMax() - all.getMin());
    return LEFT + MARGIN + Math.round(share * (WIDTH - 2 * MARGIN));
  }

  private long y(double value) {
    return TOP + Math.round(HEIGHT * (1 - value / top()));
  }

  private double top() {
    return step() * Math.ceil(most() / step());
  }

  /** A round distance that gives up to four grid lines above zero. */
  private double step() {
    double power = Math.pow(10, Math.floor(Math.log10(most() / 4)));
    return DoubleStream.of(1, 2, 5)
        .map(factor -> factor * power)
        .filter(step -> 4 * step >= most())
        .findFirst()
        .orElse(10 * power);
  }

  private double most() {
    return dots().stream()
        .mapToDouble(dot -> dot.value().mean() + dot.value().deviation())
        .reduce(0.01, Math::max);
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }
}
