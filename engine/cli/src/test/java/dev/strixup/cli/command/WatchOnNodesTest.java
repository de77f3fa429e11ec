package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.fake.FakeWebhook;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code watch}, with each check started by hand from what the schedule holds. */
class WatchOnNodesTest extends OnFakeNodes {

  @RegisterExtension final FakeWebhook webhook = new FakeWebhook();

  @Test
  void itIsSetChangedShownAndEnded() {
    assertThat(desk.run("watch --every 1m").exits(1).err()).contains("no proven state to watch");
    desk.apply("");

    assertNothingWritten(
        () -> {
          desk.ok("watch --every 1m --mend");
          assertThat(desk.ok("watch --every 10m").out())
              .contains("checked every 10 min, with no webhook.");
          assertThat(desk.check()).isEqualTo("well");
        });
    assertThat(desk.ok("watch --json").at("/state")).isEqualTo("well");
    assertThat(desk.ok("status --json").at("/watch/overdue")).isEqualTo("false");

    assertThat(desk.ok("watch --off").out()).contains("is not watched");
    assertThat(desk.ok("status --json").json().get("watch").isNull()).isTrue();
    assertThat(desk.ok("watch --json").at("/watching")).isEqualTo("false");
  }

  @Test
  void itFollowsAnotherComputersEditAndRepairsThatState() {
    watch("");
    CompletableFuture<Commands.Result> apply = applySlowly(laptop);
    assertThat(desk.check()).isEqualTo("skipped: a run is under way");
    finishLoading();
    apply.join().exits(0);
    assertThat(desk.check()).isEqualTo("well");

    stopService();
    assertThat(desk.check()).isEqualTo("failing");
    desk.awaitEnd();

    assertServing("small slow v1");
    assertThat(desk.check()).isEqualTo("well");
    assertThat(webhook.states()).containsExactly("failing", "recovered");
    assertThat(laptop.history()).endsWith("3 mend done");
  }

  @Test
  void underAFormerNameItUndoesNeitherApplyNorDown() {
    watch("");

    desk.named("cellar").apply("flags: fast");
    assertThat(desk.check()).isEqualTo("well");
    assertThat(desk.ok("watch --json").at("/watching")).isEqualTo("true");
    desk.ok("down --yes");
    assertThat(desk.check()).isEqualTo("skipped: it was taken down");

    assertStopped();
    assertThat(webhook.received).isEmpty();
  }

  @Test
  void nodesThatWereSwitchedOffRaiseNoAlertUntilTheyHaveBeenSeenOnAgain() {
    letTheHeadSwitchOff();
    desk.listing("node1");
    watch("");
    desk.ok("down --power-off --yes");

    assertThat(List.of(desk.check(), desk.check()))
        .containsOnly("skipped: the nodes were switched off");
    head.restart();
    head.plugIn();
    assertThat(desk.check()).isEqualTo("well");
    assertThat(webhook.received).isEmpty();
    head.unplug();
    assertThat(desk.check()).isEqualTo("failing");
  }

  @Test
  void aRepairUnderAFormerNameKeepsTheNewName() {
    watch("");
    laptop.named("cellar").apply("");
    stopService();

    desk.check();
    desk.awaitEnd();

    assertServing(USUAL);
    assertThat(record(head).name()).isEqualTo("cellar");
  }

  @Test
  void aServerThatAnswersIsNotStoppedForAModelFileThatIsBeingReplaced() {
    head.edit(node -> node.file("/model.gguf", ""));
    watch("model: /model.gguf");
    head.edit(node -> node.file(FakeApp.SERVICE, "started with the file as it was"));

    assertNothingWritten(() -> assertThat(desk.check()).isEqualTo("failing"));

    assertThat(webhook.received.get(0).get("text").asText())
        .contains("The model answers, and the repair would stop it");
    assertThat(desk.history()).containsExactly("1 apply done");
  }

  @Test
  void aKeyThatWasNotAppliedIsNotPutIntoService() {
    desk.write("key", "first-key");
    watch("key: {file: key}");
    desk.write("key", "second-key");

    assertNothingWritten(desk::check);

    assertThat(desk.history()).containsExactly("1 apply done");
    desk.ok("apply --yes");
    assertServing(USUAL + " second-key");
  }

  private void watch(String settings) {
    desk.apply(settings);
    desk.ok("watch --every 1m --mend --webhook " + webhook.url());
  }
}
