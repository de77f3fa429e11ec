package dev.strixup.cli.view;

import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a cluster's watch stands.
 *
 * @param next when the schedule starts its next check; empty if there is no schedule
 */
public record WatchView(
    String cluster, Optional<WatchSpec> spec, WatchRecord record, Optional<Instant> next) {
  public String headline() {
    if (spec.isEmpty()) {
      return cluster + " is not watched.";
    }
    if (next.isEmpty()) {
      return "The schedule of " + cluster + " is lost. Run strixup watch again, with --every.";
    }
    WatchSpec given = spec.get();
    return "%s is checked every %s, %s%s."
        .formatted(
            cluster,
            Words.duration(1000 * given.everySeconds()).replaceFirst(" 0 \\w+$", ""),
            given.webhook().equals(Webhook.NONE) ? "with no webhook" : "with a webhook",
            given.mend() ? ", and repaired" : "");
  }

  public List<String> text() {
    List<String> lines = new ArrayList<>(List.of(headline()));
    if (spec.isEmpty() || record.checkedAt() == 0) {
      return lines;
    }
    lines.add(
        "Last check, %s ago: %s%s."
            .formatted(
                Words.age(record.checkedAt()),
                record.state(),
                record.skipped().isEmpty() ? "" : ", since " + record.skipped()));
    lines.addAll(ProblemView.errors(findings().stream().map(DiagnosisView::stored).toList()));
    if (!record.undelivered().isEmpty()) {
      lines.add(record.undelivered() + ". Each check tries it again.");
    }
    if (record.mending().triedAt() != 0) {
      lines.add("A repair was last tried at " + Words.date(record.mending().triedAt()) + ".");
    }
    return lines;
  }

  public Map<String, Object> json() {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("name", cluster);
    object.put("watching", next.isPresent());
    spec.ifPresent(
        given -> {
          object.put("everySeconds", given.everySeconds());
          object.put("webhook", !given.webhook().equals(Webhook.NONE));
          object.put("mend", given.mend());
        });
    if (spec.isPresent() && record.checkedAt() != 0) {
      object.put("checkedAt", Instant.ofEpochMilli(record.checkedAt()).toString());
      object.put("state", record.state());
      object.put("findings", findings());
      object.put("undelivered", record.undelivered());
    }
    return object;
  }

  private List<Diagnosis.Item> findings() {
    return record.skipped().isEmpty() ? record.health().errors() : List.of();
  }
}
