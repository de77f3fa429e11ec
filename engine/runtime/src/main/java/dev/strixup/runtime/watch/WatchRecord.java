package dev.strixup.runtime.watch;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import java.util.List;

/**
 * What a cluster's checks remember from one to the next. It outlasts the watch.
 *
 * @param checkedAt when the latest check began, in epoch milliseconds
 * @param skipped why that looked at nothing; else empty
 * @param health as of the last check that did look
 * @param alarmed the webhook that knows of a failure, and of no recovery yet
 * @param undelivered why the last alert did not arrive; else empty
 */
public record WatchRecord(
    long checkedAt,
    String skipped,
    Health health,
    Webhook alarmed,
    String undelivered,
    Mending mending) {
  private static final WatchRecord FRESH =
      new WatchRecord(
          0,
          "",
          new Health(List.of(), true, false, List.of(), false),
          Webhook.NONE,
          "",
          Mending.NEVER);

  public static WatchRecord read(Home home, String cluster) {
    return Json.readFile(file(home, cluster), WatchRecord.class)
        .filter(record -> record.mending() != null)
        .orElse(FRESH);
  }

  public WatchRecord save(Home home, String cluster) {
    PrivateFiles.write(file(home, cluster), Json.write(this));
    return this;
  }

  public WatchRecord skipping(long at, String why) {
    return new WatchRecord(at, why, health, alarmed, undelivered, mending);
  }

  public WatchRecord finding(long at, Health now) {
    boolean moot = !now.failing() && alarmed.equals(Webhook.NONE);
    return new WatchRecord(
        at,
        "",
        now,
        alarmed,
        moot ? "" : undelivered,
        now.failing() ? mending : mending.recovered());
  }

  /** Whether this webhook has yet to hear how the cluster stands. */
  public boolean owes(Webhook webhook) {
    return skipped.isEmpty()
        && !webhook.equals(Webhook.NONE)
        && health.failing() != alarmed.equals(webhook);
  }

  public WatchRecord told(Webhook webhook) {
    return new WatchRecord(
        checkedAt, skipped, health, health.failing() ? webhook : Webhook.NONE, "", mending);
  }

  public WatchRecord untold(String why) {
    return new WatchRecord(checkedAt, skipped, health, alarmed, why, mending);
  }

  public WatchRecord with(Mending other) {
    return new WatchRecord(checkedAt, skipped, health, alarmed, undelivered, other);
  }

  /** One word. */
  public String state() {
    return !skipped.isEmpty() ? "skipped" : health.failing() ? "failing" : "well";
  }

  private static Path file(Home home, String cluster) {
    return home.clusters().resolve(cluster).resolve("watched.json");
  }
}
