package dev.strixup.cli.view;

import dev.strixup.api.ModelGuide.Recommended;
import dev.strixup.api.ModelGuide.Speed;
import dev.strixup.api.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The recommended models of all engines, in the order given. */
public record RecommendedView(List<Offer> offers) {
  /** A model, and the module that serves it. */
  public record Offer(String engine, Recommended listed) {}

  /** A table, and the sources of its speeds as footnotes. */
  public List<String> text(boolean numbered) {
    if (offers.isEmpty()) {
      return List.of();
    }
    boolean judged = offers.get(0).listed().nodes() > 0;
    List<String> sources =
        offers.stream()
            .flatMap(offer -> offer.listed().speed().stream())
            .map(Speed::source)
            .distinct()
            .toList();
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("#", "Model", "Purpose", "Size", "Engine", "Tools", "Tokens/s", "Nodes"));
    offers.forEach(offer -> rows.add(row(rows.size(), offer, sources)));
    List<String> lines = new ArrayList<>();
    lines.add(
        Terminal.Style.BOLD.on(
            "Recommended" + (judged ? " for these nodes" : "") + ", best first"));
    lines.addAll(
        Words.columns(
            rows.stream()
                .map(row -> row.subList(numbered ? 0 : 1, row.size() - (judged ? 0 : 1)))
                .toList()));
    for (String source : sources) {
      lines.add("  " + footnote(source, sources) + " " + Layout.HANG + source);
    }
    return lines;
  }

  public List<Map<String, Object>> json() {
    return offers.stream().map(RecommendedView::fields).toList();
  }

  private static List<String> row(int number, Offer offer, List<String> sources) {
    Recommended listed = offer.listed();
    return Stream.of(
            number,
            listed.model(),
            listed.purpose(),
            Sizes.inWords(listed.weightBytes()),
            offer.engine(),
            listed.tools() ? "yes" : "no",
            listed.speed().map(speed -> inWords(speed, sources)).orElse(""),
            listed.nodes())
        .map(String::valueOf)
        .toList();
  }

  private static String inWords(Speed speed, List<String> sources) {
    return Math.round(speed.tokensPerSecond())
        + (speed.batched() ? " batched " : " ")
        + footnote(speed.source(), sources);
  }

  private static String footnote(String source, List<String> sources) {
    return "[" + (sources.indexOf(source) + 1) + "]";
  }

  private static Map<String, Object> fields(Offer offer) {
    Recommended listed = offer.listed();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("model", listed.model());
    fields.put("engine", offer.engine());
    fields.put("purpose", listed.purpose());
    fields.put("weightBytes", listed.weightBytes());
    fields.put("tools", listed.tools());
    if (listed.nodes() > 0) {
      fields.put("nodes", listed.nodes());
    }
    listed.speed().ifPresent(speed -> fields.put("speed", speed));
    return fields;
  }
}
