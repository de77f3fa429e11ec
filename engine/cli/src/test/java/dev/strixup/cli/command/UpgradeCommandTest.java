package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code upgrade} and {@code rollback}. */
class UpgradeCommandTest extends OnFakeNodes {

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void withNothingNewerAndNothingEarlierNeitherStartsARun() {
    assertNothingWritten(
        () -> {
          assertThat(desk.ok("upgrade --yes --json").at("/outcome")).isEqualTo("current");
          assertThat(desk.ok("rollback --yes").out()).contains("no proven state before this one");
        });
  }

  @Test
  void aGoodImageIsKeptAndAnotherComputerRollsItBack() {
    app.published = "v2";

    assertThat(desk.typing("upgrade", "y").exits(0).out()).contains("Newer: image: v1 -> v2");
    assertServing("small plain v2");
    assertThat(laptop.ok("rollback --yes --json").at("/outcome")).isEqualTo("changed");
    assertServing(USUAL);

    assertThat(desk.apply("").at("/changes")).isEqualTo("0");
    assertThat(desk.ok("rollback --yes --json").at("/outcome")).isEqualTo("current");
  }

  @Test
  void aBadImageIsGivenUpAndSkippedOnEveryComputerUntilItIsRetried() {
    app.published = FakeApp.BAD;

    assertThat(desk.run("upgrade --yes --json").exits(1).at("/outcome")).isEqualTo("restored");
    assertServing(USUAL);
    assertThat(laptop.ok("upgrade --yes").out()).contains("Skipping image: bad", "is current");

    app.badWorks = true;
    laptop.ok("upgrade --yes --retry");
    assertServing("small plain bad");
    assertThat(record(head).states().skipped().isEmpty()).isTrue();
  }

  @Test
  void aSecondRollbackReachesTheStateBeforeTheUpgradeWhichPruneHasSpared() {
    app.published = "v2";
    desk.ok("upgrade --yes");
    desk.apply("model: medium");
    desk.apply("model: large");

    assertThat(laptop.with("model: large").ok("prune --yes").out()).contains("nothing to free");
    assertThat(laptop.ok("rollback --yes").out())
        .contains("To make apply keep this one", "model: medium");
    assertServing("medium plain v2");
    laptop.ok("rollback --yes");
    assertServing(USUAL);
    assertThat(head.guarded()).containsOnlyOnce("put images/v1", "put weights/small");
  }

  @Test
  void aClusterThatIsNotServingIsNotUpgraded() {
    app.published = "v2";
    stopService();

    assertNothingWritten(
        () -> assertThat(desk.run("upgrade --yes").exits(1).err()).contains("is not serving"));
  }
}
