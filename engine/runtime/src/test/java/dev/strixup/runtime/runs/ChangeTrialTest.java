package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeTrials;
import dev.strixup.runtime.state.Applied;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangeTrialTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);
  private FakeTrials cluster;

  @BeforeEach
  void serve() {
    cluster = new FakeTrials(engine);
  }

  @Test
  void anUnchangedFileLeavesNothingToRollBackTo() {
    assertThat(engine.apply().changes()).isZero();
    assertThat(cluster.before()).isEmpty();
  }

  @Test
  void aChangeThatWorksIsKeptAndCanBeRolledBackOnce() {
    cluster.apply("other", true);

    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.old.running()).isEmpty();
    assertThat(engine.states().isGood(cluster.file("other"))).isTrue();

    cluster.old.usual = "2";
    cluster.rollBack();

    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");
    assertThat(cluster.other.running()).isEmpty();
    assertThat(cluster.before()).isEmpty();
  }

  @Test
  void aChangeThatTakesTheServiceDownIsTakenBackAndParksUntilItIsFixed() {
    cluster.other.startFails = true;
    cluster.apply("other", true);

    Run parked = cluster.settled();
    assertThat(parked.status().state()).isEqualTo(Status.State.PARKED);
    assertThat(parked.restored()).isTrue();
    assertThat(parked.status().outstanding())
        .extracting(StoredProblem::problem, StoredProblem::evidence)
        .containsExactly(tuple("other does not start", "its log"));
    assertThat(parked.status().journal())
        .extracting(Status.Event::number)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(cluster.old.running()).hasValue("1");
    assertThat(cluster.other.running()).isEmpty();
    assertThat(applied().cluster().sections()).containsOnlyKeys("old");

    cluster.other.startFails = false;
    engine.resume();

    assertThat(engine.latest().succeeded()).isTrue();
    assertThat(applied().cluster().sections()).containsOnlyKeys("other");
    assertThat(cluster.before().orElseThrow().sections()).containsOnlyKeys("old");
  }

  @Test
  void nothingGoesBackWhileTheOldServiceAnswers() {
    cluster.other.fetchFails = true;
    cluster.apply("other", true);

    Run parked = cluster.settled();
    assertThat(parked.status().state()).isEqualTo(Status.State.PARKED);
    assertThat(parked.restored()).isFalse();
    assertThat(parked.status().changes()).isZero();
    assertThat(cluster.old.running()).hasValue("1");
  }

  @Test
  void aStateThatIsLeftBrokenIsUndoneByRollbackWithTheOldVersion() {
    cluster.other.startFails = true;
    cluster.apply("other", false);

    assertThat(cluster.settled().restored()).isFalse();
    assertThat(cluster.old.running()).isEmpty();

    leave();
    cluster.old.usual = "2";
    cluster.rollBack();

    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");
  }

  @Test
  void anEditedFileGoesToTheTrialThatIsUnderWay() {
    cluster.other.usual = "hangs";
    cluster.apply("other", true);
    engine.awaiting("loading");
    String id = engine.latest().id();

    cluster.old.usual = "2";
    cluster.apply("old", true);

    Run run = cluster.settled();
    assertThat(run.id()).isEqualTo(id);
    assertThat(run.succeeded()).isTrue();
    assertThat(cluster.old.running()).hasValue("1");
    assertThat(cluster.other.running()).isEmpty();
    assertThat(cluster.before()).isEmpty();
  }

  @Test
  void ifGoingBackFailsTooItParksWithBothCauses() {
    cluster.other.usual = "hangs";
    cluster.apply("other", true);
    engine.awaiting("loading");
    cluster.old.fetchFails = true;
    cluster.other.usual = "broken";
    engine.machine(0).edit(node -> node.files().remove("other-hangs"));

    Run parked = cluster.settled();

    assertThat(parked.restored()).isFalse();
    assertThat(parked.status().outstanding())
        .extracting(StoredProblem::problem)
        .containsExactly("other does not start", "The rollback also failed: No way out");
  }

  @Test
  void aSecondApplyOfTheSameEditKeepsTheOldVersionForRollback() {
    cluster.other.fetchFails = true;
    cluster.apply("other", true);
    cluster.settled();
    cluster.other.fetchFails = false;
    cluster.apply("other", true);

    assertThat(cluster.settled().succeeded()).isTrue();
    assertThat(cluster.before().orElseThrow().versions()).isEqualTo(cluster.image("1"));
  }

  @Test
  void whatWasTakenDownIsNotBroughtBackHoweverOftenTheChangeFails() {
    engine.start(new Request.Down(false, false));
    engine.settled();
    cluster.other.startFails = true;
    for (int attempt = 0; attempt < 2; attempt++) {
      cluster.apply("other", true);
      assertThat(cluster.settled().restored()).isFalse();
    }
    assertThat(cluster.old.running()).isEmpty();
  }

  private void leave() {
    engine.runs().leave(engine.latest().line());
    engine.ended();
    engine.settled();
  }

  private Applied applied() {
    return engine.states().lastApplied().orElseThrow();
  }
}
