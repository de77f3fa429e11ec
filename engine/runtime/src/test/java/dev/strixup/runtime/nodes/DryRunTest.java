package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DryRunTest {
  private static final FakeStep READER =
      FakeStep.of("b.reader", it -> FakeStep.lacking(it.node(), it.fact(it.head(), "address")))
          .with(spec -> spec.needs("address"));

  @RegisterExtension final FakeCluster nodes = new FakeCluster(2);

  @Test
  void aRunsReachEndsAtAStepThatIsDueOnAnyNodeAndNothingIsChanged() {
    nodes.machine(0).node().file("one", "");
    nodes.plan(
        FakeStep.writing("a.first", "one"),
        after("a.first", "a.second"),
        after("a.second", "a.third"),
        FakeStep.satisfied("b.apart"));
    assertThat(asARun())
        .containsExactly(
            "a.first: Satisfied Drift",
            "b.apart: Satisfied Satisfied",
            "a.second: ? ?",
            "a.third: ? ?");
    assertThat(asFarAsPossible())
        .contains("a.second: Satisfied Satisfied", "a.third: Satisfied Satisfied");
    assertThat(nodes.machine(1).has("one")).isFalse();
  }

  @Test
  void aProofHidesOnlyTheStepsThatWaitForItsFacts() {
    Finding proof = Finding.drift(FakeStep.write("one").asProof());
    nodes.plan(FakeStep.of("a.proof", it -> proof), after("a.proof", "a.second"));
    assertThat(asARun()).endsWith("a.second: Satisfied Satisfied");

    nodes.plan(giver(it -> proof), READER);
    assertThat(asARun()).endsWith("b.reader: ? ?");
  }

  @Test
  void aStepReadsTheFactsOfOtherNodes() {
    nodes.machine(1).node().file("of-node1", "");
    nodes.plan(giver(it -> Finding.satisfied().fact("address", "of-" + it.node().name())), READER);
    assertThat(asARun()).endsWith("b.reader: Drift Satisfied");
  }

  @Test
  void outOfTurnAStepIsInspectedOnlyIfEveryNodeHasGivenItsFacts() {
    Finding.Drift due = Finding.drift(FakeStep.write("one"));
    nodes.plan(giver(it -> due.fact("address", "known")), READER);
    assertThat(asARun()).endsWith("b.reader: ? ?");
    assertThat(asFarAsPossible()).endsWith("b.reader: Drift Drift");

    nodes.plan(giver(it -> it.node().isHead() ? due.fact("address", "known") : due), READER);
    assertThat(asFarAsPossible()).endsWith("b.reader: ? ?");
  }

  @Test
  void aStepThatThrowsIsAProblemInItsTurnAndUnknownBefore() {
    nodes.plan(
        FakeStep.writing("a.first", "one"),
        FakeStep.of("b.faulty", it -> null).with(spec -> spec.after("a.first")));
    assertThat(asFarAsPossible()).endsWith("b.faulty: ? ?");

    List.of(0, 1).forEach(n -> nodes.machine(n).node().file("one", ""));
    assertThat(problems()).containsExactly("The bundle b has a fault", "The bundle b has a fault");
  }

  @Test
  void aNodeThatIsLostIsAProblemAndIsNotAwaited() {
    nodes.machine(1).unplug();
    nodes.plan(FakeStep.writing("a.first", "one"));
    assertThat(problems()).containsExactly("Cannot reach node2");
  }

  @Test
  void aNodeThatIsKnownToBeAbsentIsNotAsked() {
    nodes.plan(FakeStep.writing("a.first", "one"));
    assertThat(lines(survey(DryRun.Reach.AS_FAR_AS_POSSIBLE, 1)))
        .containsExactly("a.first: Drift ?");
    assertThat(nodes.machine(1).node().commands()).isEmpty();
  }

  private static FakeStep after(String earlier, String id) {
    return FakeStep.satisfied(id).with(spec -> spec.after(earlier));
  }

  private static FakeStep giver(Function<Inspection<NoSettings>, Finding> inspects) {
    return FakeStep.of("a.giver", inspects).with(spec -> spec.gives("address"));
  }

  private List<String> asARun() {
    return lines(survey(DryRun.Reach.AS_A_RUN));
  }

  private List<String> asFarAsPossible() {
    return lines(survey(DryRun.Reach.AS_FAR_AS_POSSIBLE));
  }

  private List<String> problems() {
    return survey(DryRun.Reach.AS_A_RUN).stream()
        .flatMap(
            seen ->
                seen.finding().orElse(null) instanceof Finding.NeedsOperator stuck
                    ? stuck.problems().stream()
                    : Stream.empty())
        .map(Problem::problem)
        .toList();
  }

  private List<DryRun.Inspected> survey(DryRun.Reach reach, Integer... absent) {
    return DryRun.of(nodes.access(), nodes.modules(), reach, Set.of(absent));
  }

  /** A line for each step, with its finding on each node. */
  private static List<String> lines(List<DryRun.Inspected> all) {
    Map<String, String> lines = new LinkedHashMap<>();
    for (DryRun.Inspected seen : all) {
      String finding = seen.finding().map(it -> it.getClass().getSimpleName()).orElse("?");
      lines.put(seen.step(), lines.getOrDefault(seen.step(), seen.step() + ":") + " " + finding);
    }
    return List.copyOf(lines.values());
  }
}
