package dev.strixup.runtime.watch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.nodes.Diagnosis;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a cluster's checks remember from one to the next. Times are in epoch milliseconds.
 *
 * @param checkedAt when the latest check began
 * @param endedAt when it ended
 * @param skipped why it gave no verdict; else empty
 * @param health the result of the last check that gave a verdict
 * @param next what is being done about that; may be empty
 * @param alarmed the webhook that was alerted to a failure, and not yet to a recovery
 * @param told the causes that were sent to that webhook, and that no check has ruled out since
 * @param undelivered why the last alert did not arrive; else empty
 * @param missedHeartbeat why the last heartbeat did not arrive; else empty
 */
public record WatchRecord(
    long checkedAt,
    long endedAt,
    String skipped,
    Health health,
    String next,
    Webhook alarmed,
    List<String> told,
    String undelivered,
    String missedHeartbeat,
    Mending mending) {

  /** strixup 0.1.0 stored fewer fields. */
  public WatchRecord {
    requireNonNull(mending);
    endedAt = Math.max(endedAt, checkedAt);
    next = requireNonNullElse(next, "");
    told = requireNonNullElse(told, health.causes());
    missedHeartbeat = requireNonNullElse(missedHeartbeat, "");
  }

  public static WatchRecord read(Home home, String cluster) {
    return Json.readFile(file(home, cluster), WatchRecord.class).orElse(fresh(Mending.NEVER));
  }

  static WatchRecord fresh(Mending mending) {
    return new WatchRecord(0, 0, "", Health.WELL, "", Webhook.NONE, List.of(), "", "", mending);
  }

  public WatchRecord save(Home home, String cluster) {
    PrivateFiles.write(file(home, cluster), Json.write(this));
    return this;
  }

  public WatchRecord skipping(long began, long ended, String why) {
    return new WatchRecord(
        began, ended, why, health, next, alarmed, told, undelivered, missedHeartbeat, mending);
  }

  /**
   * Records a verdict. Forgets the causes that are gone, and all that was sent to a former webhook.
   */
  public WatchRecord finding(long began, long ended, Health now, String plan, Webhook webhook) {
    Webhook knows = alarmed.sameAddress(webhook) ? alarmed : Webhook.NONE;
    boolean alarm = !knows.equals(Webhook.NONE);
    List<String> standing = told.stream().filter(cause -> alarm && !now.rulesOut(cause)).toList();
    boolean moot = webhook.equals(Webhook.NONE) || !isNews(now, alarm, standing);
    return new WatchRecord(
        began,
        ended,
        "",
        now,
        plan,
        knows,
        standing,
        moot ? "" : undelivered,
        missedHeartbeat,
        now.failing() ? mending : mending.recovered());
  }

  /** Whether an alert about the cluster's current health is due to this webhook. */
  public boolean owes(Webhook webhook) {
    if (webhook.equals(Webhook.NONE) || (!skipped.isEmpty() && undelivered.isEmpty())) {
      return false;
    }
    return isNews(health, alarmed.sameAddress(webhook), told);
  }

  /** Whether an alert that is due to this webhook could not be delivered. */
  public boolean cannotTell(Webhook webhook) {
    return !undelivered.isEmpty() && owes(webhook);
  }

  private static boolean isNews(Health health, boolean alarmed, List<String> told) {
    return health.failing() ? !alarmed || !told.containsAll(health.causes()) : alarmed;
  }

  /** An alert has room for only a few errors, so the new ones come first. */
  public Alert alert(String cluster) {
    Comparator<Diagnosis.Item> newFirst =
        Comparator.comparing(error -> told.contains(Causes.of(error)));
    return new Alert(cluster, health.errors().stream().sorted(newFirst).toList(), next);
  }

  public WatchRecord delivered(Webhook webhook) {
    return health.failing()
        ? alerting(webhook, union(told, health.causes()), "")
        : alerting(Webhook.NONE, List.of(), "");
  }

  public WatchRecord notDelivered(String why) {
    return alerting(alarmed, told, why);
  }

  private WatchRecord alerting(Webhook knows, List<String> causes, String fault) {
    return new WatchRecord(
        checkedAt, endedAt, skipped, health, next, knows, causes, fault, missedHeartbeat, mending);
  }

  /** {@code fault} is empty if the heartbeat has arrived. */
  public WatchRecord afterHeartbeat(String fault) {
    return new WatchRecord(
        checkedAt, endedAt, skipped, health, next, alarmed, told, undelivered, fault, mending);
  }

  public WatchRecord with(Mending other) {
    return new WatchRecord(
        checkedAt,
        endedAt,
        skipped,
        health,
        next,
        alarmed,
        told,
        undelivered,
        missedHeartbeat,
        other);
  }

  /** Returns the outcome of the latest check, in one word. */
  public String state() {
    return !skipped.isEmpty() ? "skipped" : health.failing() ? "failing" : "well";
  }

  private static List<String> union(List<String> some, List<String> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }

  private static Path file(Home home, String cluster) {
    return home.clusters().resolve(cluster).resolve("watched.json");
  }
}
