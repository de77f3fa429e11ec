package dev.strixup.workflows;

import static dev.strixup.workflows.FakeWorker.drift;
import static dev.strixup.workflows.FakeWorker.needsOperator;
import static org.assertj.core.api.Assertions.assertThat;

import io.temporal.failure.ApplicationFailure;
import java.util.List;
import org.junit.jupiter.api.Test;

class InitialInspectionTest extends OnTestServer {
  @Test
  void aClusterThatTheSweepFindsSatisfiedNeedsNoOtherCall() {
    nodes.sweep =
        () ->
            List.of(
                nodes.satisfied("a.one", 0),
                nodes.satisfied("a.one", 1),
                nodes.satisfied("a.two", 0),
                nodes.satisfied("a.two", 1));
    submit(2, "a.one", "a.two a.one");

    assertThat(result().cells())
        .extracting(Status.Cell::phase)
        .hasSize(4)
        .containsOnly(Status.Phase.SATISFIED);
    assertThat(nodes.log).isEmpty();
  }

  @Test
  void thePassGoesOnFromWhereTheSweepEndedWithItsFacts() {
    nodes.sweep =
        () ->
            !nodes.log.isEmpty()
                ? List.of()
                : List.of(
                    nodes.satisfied("a.one", 0),
                    nodes.inspected("a.one", 1, drift("Write a file")));
    submit(3, "a.one", "a.two a.one");

    assertThat(result().changes()).isEqualTo(1);
    assertThat(nodes.log.subList(0, 2))
        .containsExactlyInAnyOrder("a.one n1: Write a file", "a.one n2: inspect");
    assertThat(nodes.calls.get(2).facts())
        .extracting(facts -> facts.values().get("from"))
        .containsExactly("the sweep", "a.one", "a.one");
  }

  @Test
  void aStepIsNotSatisfiedBeforeItsPredecessors() {
    nodes.sweep = () -> List.of(nodes.satisfied("a.two", 0));
    nodes.script("a.one", call -> needsOperator("a.one", call, "No card"));
    submit(1, "a.one", "a.two a.one");

    assertThat(settled().cells())
        .extracting(Status.Cell::phase)
        .containsExactly(Status.Phase.BLOCKED, Status.Phase.PENDING);
  }

  @Test
  void aSweepThatFailsLeavesEveryStepToItsOwnCall() {
    nodes.sweep =
        () -> {
          throw ApplicationFailure.newNonRetryableFailure("not sealed", "Unauthenticated");
        };
    submit(1, "a.one");

    assertThat(result().state()).isEqualTo(Status.State.DONE);
    assertThat(nodes.log).containsExactly("a.one n0: inspect");
  }

  @Test
  void everyPassSweepsAfreshAndNoticesABootMeanwhile() {
    nodes.script("a.one", call -> needsOperator("a.one", call, "No card"));
    submit(1, "a.one");
    settled();

    nodes.restart(0);
    nodes.sweep = () -> List.of(nodes.satisfied("a.one", 0));
    run.signal("resume");

    assertThat(result().journal())
        .extracting(Status.Event::text)
        .containsExactly("has restarted meanwhile");
  }
}
