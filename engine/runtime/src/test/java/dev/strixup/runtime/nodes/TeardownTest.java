package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Removal;
import dev.strixup.api.Targets;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.testkit.Program;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TeardownTest {
  @RegisterExtension final FakeCluster nodes = new FakeCluster(2);
  private final List<String> done = new ArrayList<>();

  @BeforeEach
  void bringUp() {
    List.of(0, 1).forEach(n -> nodes.machine(n).node().file("base", "").file("top", ""));
    nodes.plan(FakeStep.writing("z.base", "base"), top());
  }

  @Test
  void aPreviewListsTheLastStepFirstAndChangesNothing() {
    teardown(Removal.Depth.PURGE).preview().forEach(this::note);
    assertThat(done)
        .containsExactly(
            "node1: Remove top", "node2: Remove top", "node1: Remove base", "node2: Remove base");
    assertThat(List.of(nodes.machine(0), nodes.machine(1)))
        .allMatch(it -> it.has("top") && it.guarded().isEmpty());
  }

  @Test
  void aStepIsGoneFromEveryNodeBeforeTheOneThatItFollowsIsAsked() {
    nodes.plan(
        FakeStep.satisfied("z.base")
            .removing(
                (node, depth) ->
                    Removal.of(List.of())
                        .leaving(
                            "top is there: "
                                + (nodes.machine(0).has("top") || nodes.machine(1).has("top")))),
        top());
    List<String> left = new ArrayList<>();
    teardown(Removal.Depth.PURGE).perform(part -> left.addAll(part.left()));
    assertThat(left).containsExactly("top is there: false", "top is there: false");
  }

  @Test
  void removalsRunUnderTheGuardAndASecondTeardownFindsNone() {
    perform();
    perform();
    assertThat(done).hasSize(4);
    assertThat(nodes.machine(1).guarded()).containsExactly("rm -f top", "rm -f base");
  }

  @ParameterizedTest
  @EnumSource
  void aStepIsToldTheDepthAndAskedOnlyAboutItsOwnNodes(Removal.Depth asked) {
    nodes.plan(
        FakeStep.satisfied("a.head")
            .with(spec -> spec.on(Targets.HEAD))
            .removing((node, depth) -> Removal.of(List.of()).leaving(depth.name())));
    assertThat(teardown(asked).preview())
        .containsExactly(new Teardown.Part("a.head", "node1", List.of(), List.of(asked.name())));
  }

  @Test
  void aRemovalThatFailsIsNamedAndWhatItRestsOnStays() {
    nodes.machine(1).node().on("rm", command -> Program.fails(1, "Read-only file system"));
    assertThatThrownBy(this::perform)
        .isInstanceOfSatisfying(
            Teardown.Failure.class,
            failure ->
                assertThat(failure.problem())
                    .returns("node2", StoredProblem::node)
                    .returns("a.top", StoredProblem::step));
    assertThat(List.of(nodes.machine(0), nodes.machine(1))).allMatch(it -> it.has("base"));
  }

  @Test
  void aNodeThatIsAwayIsNamed() {
    nodes.machine(1).unplug();
    assertThatThrownBy(teardown(Removal.Depth.PURGE)::preview)
        .isInstanceOf(ConnectionLost.class)
        .hasMessageContaining("Cannot reach node2");
  }

  @Test
  void aStepThatThrowsIsBlamedOnItsBundle() {
    nodes.plan(
        top()
            .removing(
                (node, depth) -> {
                  throw new NoSuchMethodError("gone");
                }));
    assertThatThrownBy(this::perform)
        .isInstanceOf(Teardown.Failure.class)
        .hasMessage("The bundle a has a fault");
  }

  private static FakeStep top() {
    return FakeStep.writing("a.top", "top").with(spec -> spec.after("z.base"));
  }

  private void perform() {
    teardown(Removal.Depth.PURGE).perform(this::note);
  }

  private void note(Teardown.Part part) {
    part.changes().forEach(change -> done.add(part.node() + ": " + change.summary()));
  }

  private Teardown teardown(Removal.Depth depth) {
    OneOff kind = depth == Removal.Depth.PURGE ? OneOff.PURGE : OneOff.DOWN;
    Manifest manifest =
        Manifest.of(nodes.cluster())
            .tearingDown(kind.id(), List.of(nodes.cluster()), step -> false);
    return new Teardown(nodes.access().to(manifest), nodes.modules(), kind.id());
  }
}
