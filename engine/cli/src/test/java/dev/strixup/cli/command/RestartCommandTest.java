package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.fake.FakeMachine;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RestartCommandTest extends OnFakeNodes {

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void itBringsBackTheLastGoodStateWhateverTheFileSays() {
    assertThat(laptop.with("flags: bad").ok("restart --yes").err()).contains("the file differs");

    assertThat(worker.guarded()).containsExactly("put service", "rm -f service", "put service");
    assertServing(USUAL);
    assertThat(desk.history()).containsExactly("1 apply done", "2 restart done");
  }

  @Test
  void theLeaseOutlastsTheRebootOfEveryNode() {
    Stream.of(head, worker).forEach(machine -> machine.edit(node -> node.atBoot(machine::unplug)));
    CompletableFuture<Commands.Result> reboot = desk.inBackground("restart --reboot --yes --json");
    await(() -> head.has(FakeMachine.REBOOTED) || worker.has(FakeMachine.REBOOTED));
    FakeMachine first = head.has(FakeMachine.REBOOTED) ? head : worker;
    FakeMachine second = first == head ? worker : head;
    first.plugIn();
    await(() -> second.has(FakeMachine.REBOOTED));
    desk.online = false;
    second.plugIn();

    assertThat(List.of(head.leaseHolder(), worker.leaseHolder()))
        .containsOnly(record(head).lastRun().orElseThrow().id());
    CompletableFuture<Commands.Result> apply =
        laptop.with("flags: fast").untilItSays("apply --yes", "from another computer. Waiting");
    desk.online = true;

    assertThat(reboot.join().exits(0).at("/reboots")).isEqualTo("2");
    apply.join().exits(0);
    assertThat(List.of(head.node().reboots(), worker.node().reboots())).containsOnly(1);
    assertThat(laptop.history()).containsExactly("1 apply done", "2 reboot done", "3 apply done");
  }
}
