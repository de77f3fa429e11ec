package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.testkit.Program;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the commands treat the clients of a server that has an entrance. */
class EntranceTest extends OnFakeNodes {
  private static final String DRAINING = "2 request(s) in flight";

  private final FakeDoor door = new FakeDoor();

  @BeforeEach
  void putTheDoorInFront() {
    app.door = Optional.of(door);
  }

  @Test
  void noClientIsHeldForAChangeThatInterruptsNothingOrForABenchmarkOfItsOwn() {
    desk.apply("");
    head.edit(node -> node.files().remove("weights/small"));

    assertThat(desk.apply("").at("/changes")).isEqualTo("1");
    desk.with("flags: fast").ok("plan");
    desk.with("").ok("bench --prompt 64 --depth 0 --concurrency 1");

    assertThat(door.calls).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"apply --yes, flags: fast", "restart --yes, ''", "down --yes, ''"})
  void theServerStopsOnlyOnceTheRequestsInFlightHaveFinished(String command, String edit) {
    desk.apply("");
    door.busyFor = ".*";

    CompletableFuture<Commands.Result> run = desk.with(edit).inBackground(command);
    desk.awaiting(DRAINING);
    assertServing(USUAL);
    assertThat(door.calls).allMatch(call -> call.startsWith("hold "));

    door.busyFor = "";
    run.join().exits(0);
    assertThat(head.guarded().stream().filter(line -> line.endsWith(" service")))
        .hasSizeGreaterThan(1);
    assertThat(holders("release "))
        .containsExactlyInAnyOrderElementsOf(
            holders("hold ").stream().map(holder -> holder + " interrupted").toList());
  }

  @Test
  void eachNodesChangeHasAHoldOfItsOwn() {
    desk.apply("");
    desk.apply("flags: fast");

    assertThat(holders("hold ")).containsExactlyInAnyOrder("app.service.0", "app.service.1");
  }

  @Test
  void aNodeRebootsOnlyOnceTheRequestsInFlightHaveFinished() {
    desk.listing("node1").apply("");
    door.busyFor = "reboot\\.0";

    CompletableFuture<Commands.Result> run = desk.inBackground("restart --reboot --yes");
    desk.awaiting(DRAINING);
    assertThat(head.node().reboots()).isZero();

    door.busyFor = "";
    run.join().exits(0);
    assertThat(head.node().reboots()).isOne();
    assertThat(door.calls).endsWith("release reboot.0 interrupted");
  }

  @Test
  void aNodeIsSwitchedOffOnlyOnceTheRequestsInFlightHaveFinished() {
    letTheHeadSwitchOff();
    desk.listing("node1").apply("");
    door.busyFor = "power-off";

    CompletableFuture<Commands.Result> run = desk.inBackground("down --power-off --yes");
    desk.awaiting(DRAINING);
    assertThat(head.guarded()).noneMatch(line -> line.startsWith("power-off.sh"));
    door.busyFor = "";

    assertThat(run.join().exits(0).out()).contains("is switched off");
  }

  @Test
  void aChangeThatFailsEndsItsHold() {
    desk.listing("node1").apply("");
    head.edit(node -> node.on("put", command -> Program.fails(1, "Read-only file system")));

    desk.with("flags: fast").run("apply --yes --no-restore").exits(3);

    assertThat(door.calls)
        .startsWith("hold app.service.0")
        .endsWith("release app.service.0 interrupted");
  }

  @Test
  void aCancelDuringTheWaitEndsTheHoldAndLeavesTheServerAlone() {
    desk.listing("node1").apply("");
    door.busyFor = ".*";
    CompletableFuture<Commands.Result> run = desk.with("flags: fast").inBackground("apply --yes");
    desk.awaiting(DRAINING);

    desk.ok("cancel");
    run.join().exits(1);

    await(() -> !holders("release ").isEmpty());
    assertThat(door.calls).endsWith("release app.service.0");
    assertThat(head.guarded()).containsOnlyOnce("put service");
  }

  @Test
  void anUpgradeMeasuresAloneAndEndsNoHoldWhileItsVersionIsOnTrial() {
    desk.listing("node1").apply("");
    app.published = "v2";

    desk.ok("upgrade --yes");

    int change = door.calls.indexOf("hold app.service.0");
    assertThat(door.calls.subList(0, change))
        .containsOnly("hold bench", "release bench")
        .endsWith("release bench");
    assertThat(door.calls.subList(change + 1, door.calls.size())).containsOnly("hold bench");
  }

  @Test
  void aRestartLeavesTheEntranceRunningAndDownDoesNot() {
    desk.apply("");

    desk.ok("restart --yes");
    assertThat(head.guarded()).contains("rm -f service").doesNotContain("rm -f door");

    desk.ok("down --yes");
    assertThat(head.has(FakeDoor.FILE)).isFalse();
  }

  @Test
  void aServerThatClientsCannotReachIsNotServing() {
    desk.apply("");
    assertThat(desk.ok("status --json").json().findValuesAsText("serving")).contains("true");

    head.edit(node -> node.files().remove(FakeDoor.FILE));

    assertThat(desk.run("status --json").json().findValuesAsText("serving"))
        .contains("false")
        .doesNotContain("true");
    app.published = "v2";
    assertThat(desk.run("upgrade --yes").exits(1).err()).contains("is not serving");
  }

  @Test
  void aSecondComputerGivesTheEntranceItsOwnCopyOfASecretUnderASharedKey() {
    desk.write("key", "the-first-key");
    desk.apply("key: {file: key}");
    assertThat(head.text(FakeDoor.FILE)).hasValue("the-first-key");
    assertThat(laptop.run("restart --yes").exits(1).err())
        .contains("no cluster file on this computer");

    laptop.export("KEY", "the-second-key");
    laptop.with("key: {env: KEY}").ok("restart --yes");

    assertThat(head.text(FakeDoor.FILE)).hasValue("the-second-key");
  }

  @ParameterizedTest
  @CsvSource({"app, app", "app, door", "door, app", "door, door"})
  void aRollbackKeepsTheKeyThatIsInService(String oldPlace, String newPlace) {
    desk.write("old", "the-revoked-key");
    desk.write("new", "the-current-key");
    applyWithKey("", oldPlace, "old");
    applyWithKey("flags: fast, ", newPlace, "new");

    desk.ok("rollback --yes");

    assertThat(head.text(FakeApp.SERVICE).orElseThrow()).startsWith(USUAL);
    assertThat(head.text(FakeDoor.FILE)).hasValue("the-current-key");
    assertThat(applyWithKey("", newPlace, "new").at("/changes")).isEqualTo("0");
  }

  @Test
  void aRollbackPassesOverAnEditOfTheKeysAlone() {
    desk.write("new", "the-current-key");
    desk.apply("");
    desk.apply("flags: fast");
    desk.apply("flags: fast, key: {file: new}");

    desk.ok("rollback --yes");

    assertThat(head.text(FakeApp.SERVICE).orElseThrow()).startsWith(USUAL);
    assertThat(head.text(FakeDoor.FILE)).hasValue("the-current-key");
  }

  private Commands.Result applyWithKey(String settings, String section, String file) {
    String key = "key: {file: " + file + "}";
    boolean own = section.equals("door");
    return desk.beside(own ? "door: {" + key + "}\n" : "").apply(settings + (own ? "" : key));
  }

  private List<String> holders(String verb) {
    return door.calls.stream()
        .filter(call -> call.startsWith(verb))
        .map(call -> call.substring(verb.length()))
        .distinct()
        .toList();
  }
}
