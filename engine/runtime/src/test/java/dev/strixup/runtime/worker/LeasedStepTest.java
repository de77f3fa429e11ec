package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Step;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.runs.History;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LeasedStepTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);

  @Test
  void aRunParkedByAFaultyOrMissingBundleFinishesInTheSameWorker() {
    Step<?> later = FakeStep.writing("kernel.file", "kernel");
    engine.install(
        FakeStep.of("motd.text", it -> Finding.waiting("".substring(it.nodes().size())))
            .with(spec -> spec.before("kernel")),
        later);
    Status parked = engine.apply();
    assertThat(parked.outstanding())
        .extracting(StoredProblem::problem)
        .containsExactly("The bundle motd has a fault");
    assertThat(parked.outstanding().get(0).evidence())
        .contains("IndexOutOfBounds")
        .doesNotContain("\tat ");
    assertThat(parked.changes()).isZero();

    engine.bundles().remove("motd");
    assertThat(engine.resume().outstanding())
        .extracting(StoredProblem::problem)
        .containsExactly("The bundle motd is not installed");

    engine.install(FakeStep.writing("motd.text", "motd"), later);
    assertThat(engine.resume().state()).isEqualTo(Status.State.DONE);
    assertThat(engine.machine(0).guarded()).containsExactly("touch motd", "touch kernel");
    String mended = "motd 1.0.0 " + engine.bundles().list().get(1).checksum().substring(0, 12);
    List<String> answered =
        engine.timeline().spans().stream()
            .filter(span -> span.step().equals("motd.text"))
            .map(History.Span::bundle)
            .toList();
    assertThat(answered).endsWith(mended).first().isNotEqualTo(mended);
  }

  @Test
  void whateverAStepThrowsParksItAndNoOtherStep() {
    engine.install(
        throwing("a.links", new NoSuchMethodError("gone")),
        throwing("b.asserts", new AssertionError("never")),
        throwing("c.recurses", new StackOverflowError()),
        FakeStep.of("d.answers-null", it -> null),
        FakeStep.writing("e.sound", "one"));
    Status parked = engine.apply();
    assertThat(parked.outstanding())
        .extracting(StoredProblem::problem)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("a", "b", "c", "d")
                .map(name -> "The bundle " + name + " has a fault")
                .toList());
    assertThat(parked.changes()).isOne();
  }

  @Test
  void aLostConnectionInsideAnotherExceptionIsStillWaitedOut() {
    engine.install(
        FakeStep.of(
            "a.parallel",
            it ->
                CompletableFuture.supplyAsync(() -> FakeStep.lacking(it.node(), "one", "two"))
                    .join()));
    engine
        .machine(0)
        .node()
        .on(
            "touch",
            command -> {
              engine.machine(0).node().file(command.arguments().get(1), "");
              engine.machine(0).loseAnswerTo("cat one");
              return Program.prints("");
            });
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void aNewJarTakesOverInTheMiddleOfAWait() {
    engine.install(FakeStep.of("a.job", it -> Finding.waiting("for ever"))).start();
    engine.awaiting("for ever");
    engine.install(FakeStep.satisfied("a.job"));
    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void aJarThatLacksAPlannedStepAsksForANewPlan() {
    engine.install(FakeStep.of("a.old", it -> Finding.waiting("for ever"))).start();
    engine.awaiting("for ever");
    engine.install(FakeStep.satisfied("a.new"));
    assertThat(engine.settled().outstanding())
        .singleElement()
        .extracting(StoredProblem::problem)
        .asString()
        .endsWith("has no such step");
    assertThat(engine.apply().state()).isEqualTo(Status.State.DONE);
  }

  private static FakeStep throwing(String id, Error error) {
    return FakeStep.of(
        id,
        it -> {
          throw error;
        });
  }
}
