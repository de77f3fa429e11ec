package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeTrials;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpgradeTrialTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);
  private FakeTrials cluster;

  @BeforeEach
  void serve() {
    cluster = new FakeTrials(engine);
  }

  @Test
  void aGoodVersionIsTriedThenMadeToLastAndRolledBack() {
    cluster.old.onTrial.clear();
    Run run = upgrade("2");

    assertThat(run.succeeded()).isTrue();
    assertThat(run.kind()).isEqualTo(RunKind.UPGRADE);
    assertThat(cluster.old.running()).hasValue("2");
    assertThat(cluster.old.onTrial).startsWith(true).endsWith(false);
    assertThat(new BenchResults(engine.nodes().home(), engine.nodes().access()).all()).hasSize(2);

    cluster.rollBack();
    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");

    cluster.file("old");
    assertThat(engine.apply().changes()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "broken, old does not start",
    "babbling, answers are wrong",
    "slow, '79% of its speed after the change, and must have 80%'"
  })
  void aBadVersionIsGivenUpAndRemembered(String version, String cause) {
    Run run = upgrade(version);

    assertThat(run.open()).isFalse();
    assertThat(run.restored()).isTrue();
    assertThat(run.failure()).isEmpty();
    assertThat(run.progress().causes().get(0).problem()).contains(cause);
    assertThat(cluster.old.running()).hasValue("1");
    assertThat(engine.states().skipped()).isEqualTo(cluster.image(version));
    assertThat(engine.states().isGood(cluster.file("old"))).isTrue();
    assertThat(cluster.before()).isEmpty();
  }

  @Test
  void aFaultThatTheBaselineHadTooIsNotHeldAgainstTheNewVersion() {
    cluster.old.oddModel = true;

    assertThat(upgrade("2").succeeded()).isTrue();
    assertThat(engine.states().skipped().isEmpty()).isTrue();
  }

  @Test
  void aNewKindOfFaultCountsEvenIfTheBaselineHadAnother() {
    cluster.old.oddModel = true;

    Run run = upgrade("babbling");

    assertThat(run.restored()).isTrue();
    assertThat(run.progress().causes().get(0).evidence()).isEqualTo("It loops");
  }

  @Test
  void anAbilityThatTheChangeLosesIsAFault() {
    Run run = upgrade("toolless");

    assertThat(run.restored()).isTrue();
    assertThat(run.progress().causes().get(0).evidence()).contains("can no longer call a tool");
  }

  @Test
  void aModelThatGeneratesNoTextIsJudgedByTheBringUpAlone() {
    cluster.old.generatesText = false;

    assertThat(upgrade("2").succeeded()).isTrue();
    assertThat(upgrade("broken").restored()).isTrue();
    assertThat(cluster.old.running()).hasValue("2");
    assertThat(new BenchResults(engine.nodes().home(), engine.nodes().access()).all()).isEmpty();
  }

  @Test
  void aDownloadThatFailsBlamesNoVersion() {
    cluster.old.fetchFails = true;
    upgrade("2");

    assertThat(cluster.old.running()).hasValue("1");
    assertThat(engine.states().skipped().isEmpty()).isTrue();
  }

  @Test
  void aFigureThatOtherRequestsHaveLoweredBlamesNoVersion() {
    cluster.old.disturbed = true;

    assertThat(upgrade("slow").succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("slow");
    assertThat(engine.states().skipped().isEmpty()).isTrue();
  }

  @Test
  void oneSlowMeasurementDecidesNothing() {
    cluster.old.slowRounds.set(4);

    assertThat(upgrade("slow").succeeded()).isTrue();
    assertThat(new BenchResults(engine.nodes().home(), engine.nodes().access()).all()).hasSize(3);
  }

  @Test
  void aCancelledOneGoesBackAndBlamesNoVersion() {
    cluster.upgradeTo("hangs");
    engine.awaiting("loading");
    engine.cancel();

    Run run = cluster.settled();
    assertThat(run.status().state()).isEqualTo(Status.State.CANCELLED);
    assertThat(run.restored()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");
    assertThat(engine.states().skipped().isEmpty()).isTrue();
  }

  @Test
  void oneThatCannotGoBackParksAndThenOnlyGoesBack() {
    cluster.upgradeTo("hangs");
    engine.awaiting("loading");
    cluster.old.startFails = true;
    engine.cancel();

    assertThat(cluster.settled().status().state()).isEqualTo(Status.State.PARKED);

    cluster.old.startFails = false;
    engine.resume();

    assertThat(engine.latest().restored()).isTrue();
    assertThat(engine.latest().open()).isFalse();
    assertThat(cluster.old.running()).hasValue("1");
  }

  @Test
  void oneThatIsLeftOwesTheOldVersionToTheNextApply() {
    cluster.upgradeTo("hangs");
    engine.awaiting("loading");
    engine.runs().leave(engine.latest().line());

    assertThat(cluster.settled().restored()).isFalse();
    assertThat(cluster.old.running()).hasValue("hangs");

    cluster.apply("old", true);

    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");
  }

  private Run upgrade(String version) {
    cluster.upgradeTo(version);
    return cluster.settled();
  }
}
