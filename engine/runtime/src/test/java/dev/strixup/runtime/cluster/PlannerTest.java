package dev.strixup.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.workflows.Plan;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlannerTest {
  @Test
  void aSpecThatNamesTwoPhasesIsRefused() {
    assertThatThrownBy(() -> step("a.both").preflight().last())
        .hasMessageContaining("a.both names two phases, PREFLIGHT and LAST");
    assertThatThrownBy(() -> step("a.both").restores().preflight())
        .hasMessageContaining("a.both names two phases, RESTORE and PREFLIGHT");
  }

  @Test
  void aStepGoesBetweenThoseOfOtherModulesAndIgnoresAbsentOnes() {
    List<Plan.Entry> plan =
        order(
            step("z.first"),
            step("a.last").after("z"),
            step("m.mine").after("z.first", "gone.step").before("a"));
    assertThat(plan).extracting(Plan.Entry::id).containsExactly("z.first", "m.mine", "a.last");
    assertThat(plan.get(2).after()).containsExactly("m.mine", "z.first");
  }

  @Test
  void everyOtherStepWaitsForAllPreflightStepsEvenOneThatGoesBeforeTheirModule() {
    List<Plan.Entry> plan =
        order(
            step("a.change").before("z"),
            step("y.check").preflight(),
            step("z.check").preflight(),
            step("z.change"));
    assertThat(plan)
        .extracting(Plan.Entry::id)
        .containsExactly("y.check", "z.check", "a.change", "z.change");
    assertThat(plan.get(1).after()).isEmpty();
    assertThat(plan.get(2).after()).containsExactly("y.check", "z.check");
  }

  @Test
  void aStepThatRestoresGoesAheadOfThePreflight() {
    List<Plan.Entry> plan =
        order(step("a.change"), step("b.check").preflight(), step("c.back").restores().after("a"));
    assertThat(plan).extracting(Plan.Entry::id).containsExactly("c.back", "b.check", "a.change");
    assertThat(plan.get(1).after()).containsExactly("c.back");
  }

  @Test
  void aLastStepWaitsForAllThatDoNotWaitForIt() {
    List<Plan.Entry> plan =
        order(
            step("a.slow").last(),
            step("b.own").after("a"),
            step("c.next").after("b"),
            step("d.free"),
            step("e.slow").last());
    assertThat(plan)
        .extracting(Plan.Entry::id)
        .containsExactly("d.free", "e.slow", "a.slow", "b.own", "c.next");
  }

  @Test
  void aFactThatIsOnlyUsedNeedsNoProducer() {
    assertThat(order(step("a.one").uses("fact")).get(0).sources()).isEmpty();
  }

  @Test
  void onlyAMissingStepOfAChosenModuleIsWarnedOf() {
    List<StepSpec<?>> specs =
        List.of(
            step("a.one")
                .after("b.tow", "b.two", "b", "gone", "gone.step")
                .before("b.last")
                .build(),
            step("b.two").build());
    assertThat(Planner.warnings(specs))
        .satisfiesExactly(
            first -> assertThat(first).contains("a.one", "b.tow"),
            second -> assertThat(second).contains("a.one", "b.last"));
  }

  @Test
  void aCycleIsNamed() {
    assertThatThrownBy(() -> order(step("a.one").after("b"), step("b.one").after("a")))
        .hasMessageContaining("a.one, b.one");
  }

  @Test
  void aFactHasOneProducer() {
    assertThatThrownBy(() -> order(step("a.one").gives("fact"), step("b.one").gives("fact")))
        .hasMessageContaining("both give");
  }

  private static StepSpec.Builder<NoSettings> step(String id) {
    return StepSpec.of(id, NoSettings.class);
  }

  private static List<Plan.Entry> order(StepSpec.Builder<?>... steps) {
    return Samples.plan(
        Arrays.stream(steps).<Step<?>>map(step -> new Samples.Fixed<>(step.build())).toList(), 2);
  }
}
