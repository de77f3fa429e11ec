package dev.strixup.runtime.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.nodes.Diagnosis;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchRecordTest {
  private static final Webhook HOOK = new Webhook("/hook", "", "");
  private static final WatchSpec SPEC = new WatchSpec(60, HOOK, Webhook.NONE, false, 0);
  private static final Path RELEASED = Path.of("../compatibility/93d5bf6/earlier/alerted");

  private WatchRecord record = WatchRecord.fresh(new Mending(0, 5, 7));

  @Test
  void eachCauseIsToldOnceWhileItStands() {
    assertThat(
            List.of(
                alerts(failing("Disk full")),
                alerts(failing("Disk full", "Link down")),
                alerts(failing("Disk full", "Link down")),
                alerts(failing("Disk full")),
                alerts(failing("Disk full", "Link down")),
                alerts(Health.WELL),
                alerts(failing("Link down"))))
        .containsExactly(true, true, false, false, true, true, true);
  }

  @ParameterizedTest
  @CsvSource({
    "Only 900 MiB are free, Only 1.2 GiB are free",
    "No work for 45 s, No work for 1 h 3 min",
    "Failed at Sat Jan 2 14:32:52, Failed at Mon Feb 1 09:00:00",
    "Container 3f9a01 failed 1 time, Container b77c2e failed 2 times"
  })
  void otherNumbersOrTimesAreNoNewCause(String first, String later) {
    alerts(failing(first));

    assertThat(alerts(failing(later))).isFalse();
  }

  @Test
  void aModelThatFallsSilentIsNewsBesideAnOlderFailure() {
    Health drifted = failing("A change is needed");
    alerts(drifted);

    assertThat(List.of(alerts(silent(drifted)), alerts(drifted), alerts(silent(drifted))))
        .containsExactly(true, false, true);
  }

  @Test
  void aCheckThatCouldNotSeeACauseDoesNotForgetIt() {
    Health outage = silent(failing("Disk full"));
    alerts(outage);
    alerts(Health.unknown("attic", Health.unexplained("")));

    assertThat(alerts(outage)).isFalse();
  }

  @Test
  void anUndeliveredAlertLapsesWithItsCause() {
    alerts(failing("Disk full"));
    record = record.finding(0, 0, failing("Disk full", "Link down"), "", HOOK).notDelivered("503");

    assertThat(record.cannotTell(HOOK)).isTrue();
    assertThat(record.finding(0, 0, failing("Disk full"), "", HOOK).undelivered()).isEmpty();
  }

  @Test
  void aNewCauseLeadsTheAlertHoweverManyStand() {
    List<String> old = IntStream.range(1, 15).mapToObj("x"::repeat).toList();
    alerts(failing(old.toArray(String[]::new)));
    Health more = failing(Stream.concat(old.stream(), Stream.of("New")).toArray(String[]::new));

    Alert alert = record.finding(0, 0, more, "", HOOK).alert("attic");

    assertThat(alert.errors().get(0).problem()).isEqualTo("New");
  }

  @Test
  void anAlertThatDidNotArriveIsOwedEvenWhileARepairRuns() {
    record = record.finding(0, 0, failing("Disk full"), "", HOOK).notDelivered("503");

    assertThat(record.skipping(0, 0, "a run is under way").owes(HOOK)).isTrue();
  }

  @Test
  void aNewWatchAlertsAfreshAndRemembersItsReboots(@TempDir Path folder) {
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.toString()));
    SPEC.save(home, "attic");
    alerts(failing("Disk full"));
    record.save(home, "attic");
    SPEC.save(home, "attic");
    assertThat(WatchRecord.read(home, "attic")).isEqualTo(record);

    WatchSpec.withdraw(home, "attic");
    SPEC.save(home, "attic");
    record = WatchRecord.read(home, "attic");

    assertThat(alerts(failing("Disk full"))).isTrue();
    assertThat(record.mending().rebootedAt()).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource({"170, -1, false", "180, -1, true", "900, 150, false", "1100, 150, true"})
  void aCheckIsOverdueUnlessOneHasEndedOrBegunLately(long now, long began, boolean overdue) {
    Optional<Instant> checking =
        Optional.of(began).filter(at -> at >= 0).map(Instant::ofEpochSecond);

    assertThat(SPEC.overdue(record.skipping(0, 100_000, "x"), checking, Instant.ofEpochSecond(now)))
        .isEqualTo(overdue);
  }

  @Test
  void aFailureThatAnEarlierReleaseToldIsNotRepeatedAndItsRecoveryIsOwed() {
    WatchSpec spec = Json.readFile(RELEASED.resolve("watch.json"), WatchSpec.class).orElseThrow();
    record = Json.readFile(RELEASED.resolve("watched.json"), WatchRecord.class).orElseThrow();
    Webhook webhook = spec.webhook();

    assertThat(spec.heartbeat()).isEqualTo(Webhook.NONE);
    assertThat(record.finding(0, 0, record.health(), "", webhook).owes(webhook)).isFalse();
    assertThat(record.finding(0, 0, silent(record.health()), "", webhook).owes(webhook)).isTrue();
    assertThat(record.finding(0, 0, Health.WELL, "", webhook).owes(webhook)).isTrue();
  }

  /** Whether a check that finds this sends an alert. */
  private boolean alerts(Health health) {
    record = record.finding(0, 0, health, "", HOOK);
    boolean owed = record.owes(HOOK);
    record = owed ? record.delivered(HOOK) : record;
    return owed;
  }

  private static Health failing(String... problems) {
    List<Diagnosis.Item> errors =
        Stream.of(problems)
            .map(problem -> new Diagnosis.Item("node1", "a.b", "error", problem, "", "", false))
            .toList();
    return new Health(
        errors, true, false, List.of(), false, false, List.of("node1 a.b", Causes.SILENCE));
  }

  private static Health silent(Health health) {
    return new Health(health.errors(), true, false, List.of(), false, true, health.checked());
  }
}
