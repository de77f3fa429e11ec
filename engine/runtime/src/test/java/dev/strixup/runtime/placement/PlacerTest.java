package dev.strixup.runtime.placement;

import static dev.strixup.runtime.cluster.SampleEngines.GIB;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Scope;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.SampleEngines;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.States;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlacerTest {
  @RegisterExtension
  final FakeCluster machines = new FakeCluster(1).plan(FakeStep.satisfied("no.step"));

  private final SampleEngines engines = new SampleEngines();
  private States states = States.NONE;
  private String nodes = "a b";

  @Test
  void addingAModelLeavesTheOthersAsTheyAreAndAsksOnlyForItsOwnSize() {
    List<Scope> before = apply("one m10", "two m20").scopes();
    engines.sized.clear();

    Cluster after = apply("new m30", "one m10", "two m20");

    assertThat(after.scopes()).containsAll(before);
    assertThat(after.scopes().get(0))
        .isEqualTo(new Scope("new", 1, 3, List.of("b"), 30 * GIB, 0.3, false, 0, ""));
    assertThat(engines.sized).containsExactly("m30");
    assertThat(after.steps())
        .extracting(step -> step.id() + step.nodes())
        .contains("app.serve@new[1]", "app.serve@two[0]");
  }

  @Test
  void anUnchangedFileIsPlacedAsBeforeWithoutAQuestion() {
    Cluster before = apply("one m10 replicas: 2", "two m20");
    engines.sized.clear();

    assertThat(apply("one m10 replicas: 2", "two m20")).isEqualTo(before);
    assertThat(engines.sized).isEmpty();
  }

  @Test
  void anEditedModelGrowsWhereItIsAndTakesANewNumberOnlyIfTheNodeIsFull() {
    assertThat(where(apply("one m50", "two m40", "tri m30")))
        .containsExactly("1 one [a]", "2 two [b]", "3 tri [b]");

    assertThat(apply("one m50", "two m45", "tri m30").scopes().get(1))
        .isEqualTo(new Scope("two", 1, 2, List.of("b"), 45 * GIB, 0.45, false, 0, ""));
    assertThat(where(apply("one m50", "two m70", "tri m30")))
        .containsExactly("1 one [a]", "5 two [b]", "4 tri [a]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"one m20", "one m20 load: on-demand"})
  void modelsThatTradeMemoryAreStoppedBeforeEitherStartsAndTheRestStay(String smaller) {
    nodes = "a";
    apply("one m55", "two m20", "tri m5");

    assertThat(where(apply(smaller, "two m55", "tri m5")))
        .containsExactly("4 one [a]", "5 two [a]", "3 tri [a]");
  }

  @Test
  void aNumberIsNotReusedWhileAParkedRunHasYetToStopItsServer() {
    Cluster good = apply("one m10");
    Cluster second = park(List.of(good), "two m10");
    park(List.of(good, second), "tri m10");

    assertThat(where(placer(text("new m10")).place())).containsExactly("4 new [a]");
  }

  @Test
  void anEditThatIsTakenBackAfterItHasParkedFindsTheOldServers() {
    Cluster good = apply("one m10");
    park(List.of(good), "two m10");

    assertThat(placer(text("one m10")).place().scopes()).isEqualTo(good.scopes());
  }

  @Test
  void aNewModelDoesNotTakeTheNumberOfOneThatIsBeingDropped() {
    apply("one m10");

    assertThat(where(apply("two m10"))).containsExactly("2 two [a]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void serversFollowTheirMachinesWhenTheNodesSwapNames(boolean edited) {
    apply("one m50", "two m40");
    nodes = "a=b b=a";

    Cluster after = apply("one m50", edited ? "two m41" : "two m40");

    assertThat(where(after)).containsExactly("1 one [b]", "2 two [a]");
    assertThat(after.placement().left("b")).isEqualTo(40 * GIB);
  }

  @Test
  void onlyTheServersOfADroppedNodeMove() {
    nodes = "a b c";
    apply("one m50", "two m40", "tri m30");
    nodes = "a c";

    assertThat(where(apply("one m50", "two m40", "tri m30")))
        .containsExactly("1 one [a]", "4 two [c]", "3 tri [c]");
  }

  @Test
  void aSectionThatMovesUnderModelsStaysOnTheHead() {
    record(placer("app: {model: m10}").place(), false);

    assertThat(where(apply("large m80", "moved m10")))
        .containsExactly("1 large [b]", "2 moved [a]");
  }

  @Test
  void namedNodesAreSharedOutAndAGivenSizeReplacesTheEstimate() {
    nodes = "a b c";

    Cluster cluster = apply("one unknown nodes: [c, b], memory-gib: 8", "two m5 replicas: 3");

    assertThat(where(cluster))
        .containsExactly("1 one [c, b]", "2 two [a]", "3 two+2 [b]", "4 two+3 [c]");
    assertThat(cluster.scopes().get(0).bytesPerNode()).isEqualTo(4 * GIB);
  }

  @Test
  void theSharesOfAFullNodeLeaveItsSystemItsPart() {
    nodes = "a";
    String[] models =
        IntStream.range(0, 12).mapToObj(n -> n + " m1 memory-gib: 7.41").toArray(String[]::new);

    assertThat(apply(models).scopes().stream().mapToDouble(Scope::share).sum())
        .isBetween(0.88, 0.91);
  }

  @Test
  void anEditThatOnlyADownHasSeenIsStillPlaced() {
    apply("one m10");
    record(placer(text("one m20 nodes: [b]")).asApplied(), true);

    assertThat(apply("one m20 nodes: [b]").scopes())
        .containsExactly(new Scope("one", 1, 2, List.of("b"), 20 * GIB, 0.2, false, 0, ""));
  }

  @Test
  void aFileThatWasTakenDownBeforeItWasEverAppliedIsPlacedAfresh() {
    record(placer(text("one m10")).asApplied(), true);

    assertThat(engines.sized).isEmpty();
    assertThat(apply("one m10").scopes().get(0).bytesPerNode()).isEqualTo(10 * GIB);
  }

  @Test
  void aSetThatCannotFitIsRefusedWithItsSizesAndFitsOnDemand() {
    assertThatThrownBy(() -> apply("one m100", "two m100 nodes: [b]"))
        .isInstanceOfSatisfying(
            CannotContinue.class,
            refusal ->
                assertThat(refusal.problems().get(0).toString())
                    .contains("do not fit", "load: on-demand")
                    .containsPattern("two needs 100\\S* GiB, on b\na has 90\\S* GiB for models"));

    assertThat(where(apply("one m100 load: on-demand", "two m100 load: on-demand")))
        .containsExactly("1 one [a, b]", "2 two [a, b]");
  }

  @Test
  void aModelOfUnknownSizeIsNamed() {
    assertThatThrownBy(() -> apply("one m10", "two typo"))
        .isInstanceOf(CannotContinue.class)
        .hasMessage("The model two cannot be placed: The hub has no typo");
  }

  /** Each model is {@code NAME MODEL [KEYS]}. */
  private Cluster apply(String... models) {
    Cluster placed = placer(text(models)).place();
    record(placed, false);
    return placed;
  }

  private Cluster park(List<Cluster> stopping, String... models) {
    Cluster placed = placer(text(models)).place();
    states = states.applying(new Applied(placed, stopping, List.of(), 0, false, false));
    return placed;
  }

  private void record(Cluster state, boolean down) {
    Applied applied = new Applied(state, List.of(), List.of(), 0, down, true);
    states =
        Json.read(
            Json.write(down ? states.applying(applied) : states.proving(applied)), States.class);
  }

  private static String text(String... models) {
    return Stream.of(models)
        .map(model -> (model + " ").split(" ", 3))
        .map(words -> "  %s: {app: {model: %s}, %s}\n".formatted(words[0], words[1], words[2]))
        .collect(joining("", "models:\n", ""));
  }

  private Placer placer(String text) {
    Cluster file = SampleEngines.file(nodes, text).check(engines.installed).cluster();
    return new Placer(machines.access().to(file), engines.installed, states);
  }

  private static List<String> where(Cluster cluster) {
    return cluster.scopes().stream()
        .map(server -> server.number() + " " + server.label() + " " + server.nodes())
        .toList();
  }
}
