package dev.strixup.cli.view;

import dev.strixup.runtime.bench.Delta;
import dev.strixup.workflows.bench.Conversation;
import dev.strixup.workflows.bench.Turn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A benchmark's chat turns, as a table and as JSON. */
record ChatView(Conversation chat, Optional<Delta> change) {
  /** The headings, a row for each kind, and the typical turn. */
  List<List<String>> rows() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(row(name(), "s/turn", "pp/s", "tg/s", "accepted", "change"));
    for (Turn turn : chat.turns()) {
      rows.add(
          row(
              turn.kind(),
              Figures.seconds(turn.seconds()),
              Figures.rate(turn.promptTokensPerSecond()),
              Figures.rate(turn.tokensPerSecond()),
              Figures.share(turn.acceptance()),
              ""));
    }
    rows.add(
        row(
            "typical turn",
            Figures.seconds(chat.secondsPerTurn()),
            Figures.rate(chat.typical(Turn::promptTokensPerSecond)),
            Figures.rate(chat.typical(Turn::tokensPerSecond)),
            Figures.share(chat.acceptance()),
            Figures.change(change)));
    return rows;
  }

  /** Returns a one-line summary of the typical turn. */
  String line() {
    return "%s: %s s a turn%s%s"
        .formatted(
            name(),
            Figures.seconds(chat.secondsPerTurn()),
            change.isEmpty() ? "" : ", " + Figures.change(change),
            chat.acceptance().isEmpty()
                ? ""
                : ", " + Figures.share(chat.acceptance()) + " of drafts accepted");
  }

  String legend() {
    return "A turn reads %d tokens and writes %d, at the rates measured for its kind. %s"
        .formatted(
            chat.workload().promptTokens(),
            chat.workload().outputTokens(),
            chat.acceptance().isEmpty()
                ? "No tokens were drafted."
                : "Accepted is the share of drafted tokens that the model kept.");
  }

  Map<String, @Nullable Object> json() {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("promptTokens", chat.workload().promptTokens());
    object.put("outputTokens", chat.workload().outputTokens());
    object.put("concurrency", chat.workload().concurrency());
    object.put("set", chat.workload().set());
    object.put("secondsPerTurn", Figures.rounded(chat.secondsPerTurn(), 3));
    change.ifPresent(delta -> object.putAll(Figures.json("secondsPerTurn", delta)));
    object.put("acceptance", json(chat.acceptance()));
    object.put("disturbed", chat.disturbed());
    object.put("turns", chat.turns().stream().map(ChatView::json).toList());
    return object;
  }

  private static Map<String, @Nullable Object> json(Turn turn) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    object.put("kind", turn.kind());
    object.put("seconds", Figures.rounded(turn.seconds(), 3));
    object.put("promptTokensPerSecond", Figures.rounded(turn.promptTokensPerSecond(), 2));
    object.put("tokensPerSecond", Figures.rounded(turn.tokensPerSecond(), 2));
    object.put("drafted", turn.drafted());
    object.put("accepted", turn.accepted());
    object.put("acceptance", json(turn.acceptance()));
    return object;
  }

  private static @Nullable Double json(OptionalDouble share) {
    return share.isPresent() ? Figures.rounded(share.getAsDouble(), 3) : null;
  }

  private String name() {
    return chat.workload().summary() + (chat.disturbed() ? " (!)" : "");
  }

  /** Leaves out the columns that would be empty. */
  private List<String> row(
      String kind, String seconds, String prompt, String output, String accepted, String changed) {
    List<String> row = new ArrayList<>(List.of(kind, seconds, prompt, output));
    chat.acceptance().ifPresent(any -> row.add(accepted));
    change.ifPresent(any -> row.add(changed));
    return row;
  }
}
