package dev.strixup.runtime.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeMachine;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run reports of work that failed. */
class FailureTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(2);

  @Test
  void oneNodesFailureShowsWhileTheOtherWorksAndIsNotParkedOnOnceMended() {
    engine.install(
        FakeStep.of(
            "a.install",
            it -> {
              if (FakeStep.has(it.node(), "installed")) {
                return Finding.satisfied();
              }
              return it.node().isHead()
                  ? Finding.needsOperator("It failed", "", "")
                  : Finding.waiting("Slow");
            }));
    engine.start();

    Status running = engine.until(run -> !run.status().outstanding().isEmpty()).status();
    assertThat(running.state()).isEqualTo(Status.State.RUNNING);

    engine.machine(0).edit(node -> node.file("installed", ""));
    engine.runs().resume(engine.latest());
    engine.machine(1).edit(node -> node.file("installed", ""));
    assertThat(engine.settled().state()).isEqualTo(Status.State.DONE);
  }

  @Test
  void aChangeCountsOnlyWhenItHasTakenEffect() {
    engine.machine(1).node().on("touch", command -> Program.prints(""));

    assertThat(engine.install(FakeStep.writing("a.files", "one")).apply().changes()).isEqualTo(1);
    assertThat(engine.resume().changes()).isEqualTo(1);

    engine.machine(1).edit(FakeMachine::equip);
    assertThat(engine.resume().changes()).isEqualTo(2);
    assertThat(engine.timeline().changes()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aFullDiskIsNamedWhetherTheChangeFailsOrOnlyDoesNotTake(int exitCode) {
    engine
        .machine(1)
        .node()
        .on("touch", command -> new Output(exitCode, "", ""))
        .on("df", command -> Program.prints("Avail Mounted on\n    0 /home\n90000 /\n"));

    assertThat(engine.install(FakeStep.writing("a.files", "one")).apply().outstanding().get(0))
        .returns("node2", StoredProblem::node)
        .returns("The disk mounted at /home is full", StoredProblem::problem);
  }

  @ParameterizedTest
  @CsvSource({
    "It fails: the disk mounted at /home is full, '', 0",
    "It fails, The full disk is mounted at /var /home, 0",
    "It fails: the disk mounted at /home/data is full, '', 1"
  })
  void aFullDiskThatAStepNamesIsNotNamedAgain(String problem, String evidence, int added) {
    fillHome();
    engine.install(failing("a.one", problem, evidence));

    assertThat(engine.apply().outstanding()).hasSize(1 + added);
  }

  @Test
  void aFullDiskIsNamedOnceHoweverManyStepsFailOnIt() {
    fillHome();
    engine.install(failing("a.one", "One fails", ""), failing("a.two", "Two fails", ""));

    assertThat(engine.apply().outstanding())
        .extracting(StoredProblem::problem)
        .containsExactlyInAnyOrder("The disk mounted at /home is full", "One fails", "Two fails");
  }

  private void fillHome() {
    engine.machine(1).node().on("df", command -> Program.prints("Avail Mounted on\n 0 /home\n"));
  }

  private static FakeStep failing(String id, String problem, String evidence) {
    return FakeStep.of(
        id,
        it ->
            it.node().isHead()
                ? Finding.satisfied()
                : Finding.needsOperator(problem, evidence, ""));
  }

  @Test
  void outputThatWasCutIsAWarningAndNeverReadAsWhole() {
    String cut = "a\n[strixup: too much output; cut here: 9 bytes]\nz";
    Stream.of(0, 1)
        .forEach(n -> engine.machine(n).node().on("flood", command -> Program.prints(cut)));
    Command flood = Command.of("flood");

    Status status =
        engine
            .install(
                FakeStep.of(
                    "a.loud",
                    it ->
                        Finding.satisfied()
                            .note(
                                it.node().isHead()
                                    ? it.node().probe(flood).text()
                                    : it.node().read(flood))))
            .apply();

    assertThat(status.warnings()).singleElement().returns("node1", StoredProblem::node);
    assertThat(status.outstanding()).singleElement().returns("node2", StoredProblem::node);
    assertThat(status.outstanding().get(0).problem()).startsWith("flood printed too much");
  }
}
