package dev.strixup.cli.view;

import dev.strixup.runtime.Home;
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
import java.util.stream.Stream;

/**
 * The state of a cluster's watch.
 *
 * @param engineStopped whether the engine was not running as the command began
 */
public record WatchView(
    String cluster,
    Optional<WatchSpec> spec,
    WatchRecord record,
    Checks checks,
    boolean engineStopped,
    boolean overdue) {
  private static final int MOST_FINDINGS = 10;

  /** Whether more checks will come. */
  public enum Checks {
    SCHEDULED,
    PAUSED,
    LOST,
    STOPPED
  }

  /** Warns that every watch in the state folder will end. */
  public static void warnOfEnd(Home home, Terminal terminal, String when) {
    WatchSpec.names(home)
        .forEach(name -> terminal.note("warning: the watch of %s ends %s.".formatted(name, when)));
  }

  public String headline() {
    if (spec.isEmpty()) {
      return cluster + " is not watched.";
    }
    String unchecked = "warning: " + cluster + " is not being checked, since ";
    return switch (checks) {
      case SCHEDULED -> settings(spec.get());
      case PAUSED ->
          unchecked + "its schedule is paused. Run strixup watch --every again to resume it.";
      case LOST -> unchecked + "its schedule is lost. Run strixup watch --every again.";
      case STOPPED -> unchecked + "the engine is stopped. Run strixup engine start.";
    };
  }

  private String settings(WatchSpec given) {
    return "%s is checked every %s, %s%s%s."
        .formatted(
            cluster,
            Words.duration(1000 * given.everySeconds()).replaceFirst(" 0 \\w+$", ""),
            given.webhook().equals(Webhook.NONE) ? "with no webhook" : "with a webhook",
            given.heartbeat().equals(Webhook.NONE) ? "" : " and a heartbeat",
            given.mend() ? ", and repaired" : "");
  }

  /** What {@code status} shows: nothing for a cluster that is not watched. */
  public List<String> summary() {
    if (spec.isEmpty()) {
      return List.of();
    }
    List<String> lines = new ArrayList<>(List.of(headline()));
    if (engineStopped && checks != Checks.STOPPED) {
      lines.add(
          "warning: the engine was stopped, and the watch with it. This command has started it.");
    }
    if (overdue) {
      lines.add("warning: a check is overdue.");
    }
    if (record.checkedAt() != 0) {
      lines.add(
          "Last check, %s ago: %s%s."
              .formatted(
                  Words.age(record.checkedAt()),
                  record.state(),
                  record.skipped().isEmpty() ? "" : ", since " + record.skipped()));
    }
    Stream.of(record.undelivered(), missedHeartbeat())
        .filter(fault -> !fault.isEmpty())
        .forEach(fault -> lines.add(fault + ". Each check tries it again."));
    return lines;
  }

  public List<String> text() {
    if (spec.isEmpty()) {
      return List.of(headline());
    }
    List<String> lines = new ArrayList<>(summary());
    lines.addAll(ProblemView.errors(findings().stream().map(DiagnosisView::stored).toList()));
    if (record.mending().triedAt() != 0) {
      lines.add("A repair was last tried at " + Words.date(record.mending().triedAt()) + ".");
    }
    return lines;
  }

  public Map<String, Object> json() {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("name", cluster);
    object.put("watching", checks == Checks.SCHEDULED);
    spec.ifPresent(
        given -> {
          object.put("everySeconds", given.everySeconds());
          object.put("webhook", !given.webhook().equals(Webhook.NONE));
          object.put("heartbeat", !given.heartbeat().equals(Webhook.NONE));
          object.put("mend", given.mend());
          object.put("overdue", overdue);
          object.put("paused", checks == Checks.PAUSED);
          object.put("engineStopped", engineStopped);
        });
    if (spec.isPresent() && record.checkedAt() != 0) {
      object.put("checkedAt", Instant.ofEpochMilli(record.checkedAt()).toString());
      object.put("state", record.state());
      object.put("findings", findings());
      object.put("undelivered", record.undelivered());
      object.put("missedHeartbeat", missedHeartbeat());
    }
    return object;
  }

  private String missedHeartbeat() {
    return spec.filter(given -> !given.heartbeat().equals(Webhook.NONE))
        .map(given -> record.missedHeartbeat())
        .orElse("");
  }

  private List<Diagnosis.Item> findings() {
    return record.skipped().isEmpty()
        ? record.health().errors().stream().limit(MOST_FINDINGS).toList()
        : List.of();
  }
}
