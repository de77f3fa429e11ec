package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The commands, for a cluster with {@code models}. */
class SeveralModelsTest extends OnFakeNodes {
  /** It has the numbers 1 and 2, on the head and the worker. */
  private static final String CHAT = "chat: {app: {model: small}, replicas: 2}";

  /** It has the number 3. */
  private static final String CODE = "code: {app: {model: medium}, nodes: [node2]}";

  private static final List<String> AS_APPLIED =
      List.of(
          "node1 service-1 small plain v1",
          "node2 service-2 small plain v1",
          "node2 service-3 medium plain v1");

  private final FakeDoor door = new FakeDoor();

  @BeforeEach
  void putTheDoorInFront() {
    app.door = Optional.of(door);
  }

  @Test
  void eachServerAndItsWeightsAreOnItsOwnNodesAndASecondApplyChangesNothing() {
    assertNothingWritten(
        () ->
            assertThat(desk.serving(CHAT, CODE).ok("plan").out())
                .contains("What runs where")
                .containsPattern("chat\\+2 +node2 +10\\S* GiB +always")
                .containsPattern("node2 +90\\S* GiB +40\\S* GiB"));

    apply(CHAT, CODE);

    assertThat(services()).isEqualTo(AS_APPLIED);
    assertThat(head.snapshot()).containsKey("weights/small").doesNotContainKey("weights/medium");
    assertThat(laptop.serving(CHAT, CODE).ok("apply --yes --json").at("/changes")).isEqualTo("0");
  }

  @Test
  void aDryRunAsksOnceWhatTheModelsOnANodeHaveInCommon() {
    String other = CODE.replace("code:", "other:");
    assertThat(readsOfTheImagePin(CODE, other)).isPositive().isEqualTo(readsOfTheImagePin(CODE));
  }

  private long readsOfTheImagePin(String... models) {
    apply(models);
    int before = worker.node().commands().size();
    desk.ok("doctor");
    return worker.node().commands().stream()
        .skip(before)
        .filter(command -> command.toString().equals("cat " + FakeApp.PIN))
        .count();
  }

  @Test
  void anEditRestartsOnlyItsModelAndHoldsOnlyItsClients() {
    apply(CHAT, CODE);

    assertThat(during(() -> apply(CHAT, flagged(CODE, "fast")))).containsExactly("put service-3");
    assertThat(door.held).containsExactly(3);
    assertThat(during(() -> desk.ok("rollback --yes"))).containsExactly("put service-3");
    assertThat(services()).isEqualTo(AS_APPLIED);
  }

  @Test
  void aSearchRunsOnOneReplicaAndItsWinnerGoesIntoTheModelsEntry() {
    apply(CHAT, CODE);
    assertThat(desk.run("tune --yes").exits(2).err()).contains("--model: chat, code");
    assertThat(desk.run("tune --model chat --try {key:\t{env:\tA}}").exits(2).err())
        .contains("not a setting of the model's server");

    String tries = " --try {flags:\tfast} --try {model:\thuge}";
    assertThat(during(() -> desk.ok("tune --yes --model chat" + tries)))
        .containsOnly("put service-1");

    assertThat(services()).isEqualTo(AS_APPLIED);
    assertThat(desk.ok("tune --last --model chat").out()).contains("model: huge: It does not fit");
    desk.ok("tune --accept --model chat");
    assertThat(desk.file())
        .content()
        .contains("chat: {app: {model: small, flags: fast}, replicas: 2}");
  }

  @Test
  void aFailedEditIsTakenBackWithoutTouchingTheRest() {
    apply(CHAT, CODE);
    desk.serving(flagged(CHAT, FakeApp.BAD), CODE);

    assertThat(during(() -> desk.run("apply --yes")))
        .as("the second replica never gets the edit")
        .containsExactly("put service-1", "put service-1");
    assertThat(services()).isEqualTo(AS_APPLIED);
    assertThat(door.held).containsExactly(1);
    assertThat(door.releasesOfAll).hasPositiveValue();
  }

  @Test
  void aReplicaChangesOnlyOnceTheOneBeforeItIsProven() {
    apply(CHAT, CODE);
    app.loads = "slow";

    CompletableFuture<Commands.Result> run =
        desk.serving(flagged(CHAT, "slow"), CODE).inBackground("apply --yes");
    desk.awaiting("loading");

    assertThat(worker.text("service-2")).hasValue(USUAL);
    finishLoading();
    run.join().exits(0);
    assertThat(worker.text("service-2")).hasValue("small slow v1");
  }

  @Test
  void aDroppedModelOrReplicaIsStoppedAndARollbackBringsItBack() {
    apply(CHAT, CODE);

    assertThat(during(() -> apply(CHAT.replace("2", "1"))))
        .containsExactlyInAnyOrder("rm -f service-2", "rm -f service-3");
    assertThat(door.held).containsExactlyInAnyOrder(2, 3);
    desk.ok("rollback --yes");
    assertThat(services()).isEqualTo(AS_APPLIED);
  }

  @Test
  void aMoveIsAnnouncedAndStopsTheServerWhereItWas() {
    apply(CHAT, CODE);
    desk.serving(CHAT, CODE.replace("node2", "node1"));

    assertThat(desk.ok("plan").out()).contains("code has to move from node2 to node1");
    assertThat(desk.ok("plan --json").json().get("moves")).hasSize(1);
    assertThat(during(() -> desk.ok("apply --yes")))
        .containsExactlyInAnyOrder("rm -f service-3", "put service-4");
    assertThat(head.text("service-4")).hasValue("medium plain v1");
  }

  @Test
  void aSetThatCannotFitChangesNothing() {
    desk.serving(CHAT, CODE.replace("medium", "huge"));

    assertNothingWritten(
        () -> assertThat(desk.run("apply --yes").exits(1).err()).contains("do not fit"));
  }

  @Test
  void aSingleModelMovesUnderModelsAndBackWithNoNewDownload() {
    desk.apply("");

    apply("chat: {app: {model: small}}");
    assertThat(services()).containsExactly("node1 service-1 " + USUAL);

    desk.serving().apply("");
    assertThat(services()).containsExactly("node1 service " + USUAL, "node2 service " + USUAL);
    assertThat(head.guarded()).containsOnlyOnce("put weights/small");
  }

  @Test
  void statusHasEveryModelAndNamesThoseThatFail() {
    apply(CHAT, CODE);
    assertThat(desk.ok("status --json").json().get("models"))
        .hasToString(
            """
            [{"name":"chat","nodes":["node1","node2"],"state":"serving"},\
            {"name":"code","nodes":["node2"],"state":"serving"}]""");

    worker.edit(node -> node.files().keySet().removeAll(Set.of("service-2", "service-3")));

    Commands.Result status = desk.run("status --json");
    assertThat(status.json().at("/models/0/nodes")).hasToString("[\"node1\"]");
    assertThat(status.at("/models/1/state")).isEqualTo("failed");
    assertThat(desk.run("status").out()).contains("partly serving: not code");
  }

  @Test
  void modelsShowsEachServedModelOnce() {
    apply(CHAT, CODE);

    assertThat(desk.ok("models cluster.yaml --json").json().get("served").findValuesAsText("model"))
        .containsExactly("small", "medium");
  }

  @Test
  void logsAndBenchTakeAModel() {
    apply(CHAT, CODE.replace("nodes:", "load: on-demand, nodes:"));
    String bench = "bench --prompt 64 --depth 0 --concurrency 1";

    assertThat(desk.ok("logs --model code").out()).contains("medium").doesNotContain("small");
    assertThat(desk.ok("logs --model chat --all").out()).contains("node1", "node2", USUAL);
    assertThat(desk.ok("logs").err()).contains("This is the log of chat");
    assertThat(desk.run("logs --model cod").exits(2).err()).contains("no model called", "code");
    assertThat(desk.run(bench).exits(2).err()).contains("--model: chat, code");

    assertThat(desk.ok(bench + " --model code").out()).contains("medium");
    assertThat(door.calls).contains("wake 3");
    assertThat(desk.ok("bench --history --json --model code").json().get("results")).hasSize(1);
    assertThat(desk.ok("bench --history --json --model chat").json().get("results")).isEmpty();
  }

  @Test
  void aRestartTakesOneModelOrAllAndItsReplicasInTurn() {
    apply(CHAT, CODE);

    assertThat(during(() -> desk.ok("restart --yes --model code")))
        .containsExactly("rm -f service-3", "put service-3");
    assertThat(door.held).containsExactly(3);
    desk.run("restart --yes --model none").exits(2);

    app.loads = "small";
    CompletableFuture<Commands.Result> run = desk.inBackground("restart --yes --model chat");
    desk.awaiting("loading");
    assertThat(worker.guarded()).doesNotContain("rm -f service-2");
    finishLoading();
    run.join().exits(0);

    assertThat(during(() -> desk.ok("restart --yes"))).hasSize(6);
    assertThat(services()).isEqualTo(AS_APPLIED);
  }

  @Test
  void anUpgradeMovesEveryModelAndABadOneOrARollbackBringsThemBack() {
    apply(CHAT, CODE);
    app.published = FakeApp.BAD;
    assertThat(desk.run("upgrade --yes --json").exits(1).at("/outcome")).isEqualTo("restored");
    assertThat(services()).isEqualTo(AS_APPLIED);

    app.published = "v2";
    desk.ok("upgrade --yes");
    assertThat(services()).hasSize(3).allMatch(service -> service.endsWith(" v2"));

    laptop.serving(CHAT, CODE).ok("rollback --yes");
    assertThat(services()).isEqualTo(AS_APPLIED);
  }

  @Test
  void pruneKeepsWhatAnyModelOrARollbackNeedsWhateverTheFileSays() {
    apply(CHAT, CODE);
    apply(CHAT, CODE.replace("medium", "large"));
    worker.edit(node -> node.file("weights/old", ""));

    assertThat(laptop.serving(CHAT).ok("prune --yes --json").at("/freedBytes")).isEqualTo("100");
    assertThat(worker.snapshot())
        .containsKeys("weights/small", "weights/medium", "weights/large", "images/v1")
        .doesNotContainKey("weights/old");
  }

  @Test
  void downStopsAlsoAModelThatTheFileHasLostAndPurgeRemovesWhatItLeft() {
    apply(CHAT, CODE);

    desk.serving(CHAT.replace("2", "1")).ok("down --yes");
    assertThat(services()).isEmpty();
    assertThat(worker.has("pin")).isTrue();

    desk.ok("down --purge --yes");
    assertThat(List.of(head, worker)).noneMatch(machine -> machine.has("pin"));
  }

  @Test
  void anEditBeforeADownIsPlacedByTheNextApply() {
    apply(CHAT, CODE);
    desk.serving(CHAT, CODE.replace("node2", "node1")).ok("down --yes");

    desk.ok("apply --yes");

    assertThat(services()).hasSize(3).contains("node1 service-4 medium plain v1");
  }

  @Test
  void aWatchRepairsOneModelWhileAnotherAnswersAndStopsNoneThatDoes() {
    apply(CHAT, CODE);
    desk.ok("watch --every 1m --mend");
    head.edit(node -> node.file("service-1", "started otherwise"));
    assertNothingWritten(() -> assertThat(desk.check()).isEqualTo("failing"));
    head.edit(node -> node.file("service-1", USUAL));
    assertThat(desk.check()).isEqualTo("well");

    worker.edit(node -> node.files().remove("service-3"));

    assertThat(
            during(
                () -> {
                  assertThat(desk.check()).isEqualTo("failing");
                  desk.awaitEnd();
                }))
        .containsExactly("put service-3");
    assertThat(desk.check()).isEqualTo("well");
  }

  @Test
  void aSecondComputerUsesItsOwnCopyOfAModelsSecretAndNoOther() {
    String code = "code: {app: {model: medium, token: %s}, nodes: [node2]}";
    desk.write("token", "the-first-token");
    apply(code.formatted("{file: token}"));
    assertThat(services()).containsExactly("node2 service-1 medium plain v1 the-first-token");

    assertThat(laptop.serving(CODE).run("restart --yes").exits(1).err())
        .contains("no cluster file on this computer");
    laptop.export("TOKEN", "the-second-token");
    laptop.serving(code.formatted("{env: TOKEN}")).ok("restart --yes");

    assertThat(services()).containsExactly("node2 service-1 medium plain v1 the-second-token");
  }

  private void apply(String... models) {
    desk.serving(models).ok("apply --yes");
  }

  private static String flagged(String model, String flags) {
    return model.replace("{model:", "{flags: " + flags + ", model:");
  }

  /** Each is {@code NODE FILE TEXT}. */
  private List<String> services() {
    return Stream.of(head, worker)
        .flatMap(
            machine ->
                machine.snapshot().entrySet().stream()
                    .filter(file -> file.getKey().startsWith(FakeApp.SERVICE))
                    .map(
                        file ->
                            machine.node().name() + " " + file.getKey() + " " + file.getValue()))
        .sorted()
        .toList();
  }

  /** What the work does to services, on the head and then on the worker. */
  private List<String> during(Runnable work) {
    int onHead = head.guarded().size();
    int onWorker = worker.guarded().size();
    work.run();
    return Stream.concat(
            head.guarded().stream().skip(onHead), worker.guarded().stream().skip(onWorker))
        .filter(command -> command.contains(" " + FakeApp.SERVICE))
        .toList();
  }
}
