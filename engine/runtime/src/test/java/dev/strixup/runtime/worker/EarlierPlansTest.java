package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Step;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.fake.StepBundle;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The plan has the step app.port. The current app lacks it, and requires the module door. */
class EarlierPlansTest {
  private static final FakeStep SERVE = FakeStep.satisfied("app.serve");
  private static final FakeStep GONE = FakeStep.satisfied("app.port");
  private static final FakeStep INSTALL = FakeStep.satisfied("door.package");
  private static final FakeStep OPEN =
      FakeStep.satisfied("door.open").with(spec -> spec.after("door.package"));

  @RegisterExtension final FakeCluster nodes = new FakeCluster(1);

  private final List<String> asked = new ArrayList<>();

  @BeforeEach
  void installTodaysBundles() {
    install("app", List.of(SERVE), List.of("door"));
    install("door", List.of(OPEN, INSTALL), List.of());
    nodes.plan(SERVE, GONE);
  }

  @Test
  void theRequiredModulesStepsRunInOrderInPlaceOfTheStepThatIsGone() {
    assertThat(ask("app.port", Finding.satisfied())).isEqualTo(Finding.satisfied());

    assertThat(asked).containsExactly("door.package", "door.open");
  }

  @Test
  void aStepThatIsStillThereAnswersItself() {
    ask("app.serve", Finding.satisfied());

    assertThat(asked).containsExactly("app.serve");
  }

  @Test
  void theFirstThatIsNotSatisfiedAnswersForAll() {
    assertThat(ask("app.port", Finding.waiting("installing")))
        .isEqualTo(Finding.waiting("installing"));

    assertThat(asked).containsExactly("door.package");
  }

  @Test
  void aPlanThatHasTheRequiredModuleAlreadyIsToldThatTheStepIsGone() {
    nodes.plan(SERVE, GONE, INSTALL, OPEN);

    assertThat(ask("app.port", Finding.satisfied()).toString()).contains("has no such step");
    assertThat(asked).isEmpty();
  }

  /** Every step that is asked gives this answer. */
  private Finding ask(String step, Finding answer) {
    try (Bundles bundles = new Bundles(nodes.home())) {
      ClusterAccess access = EarlierPlans.complete(nodes.access(), bundles);
      Cluster cluster = access.cluster();
      assertThat(cluster.chosen()).containsExactly("app", "door");
      Call call = new Call(Call.Verb.INSPECT, "", "", "", 0, "node1", List.of(), List.of(), "", "");
      return LeasedStep.ask(
          bundles,
          cluster,
          new CallReport(call, step, new Signatures("k".repeat(32)), access.secrets()),
          found -> {
            asked.add(found.spec().id());
            return answer;
          });
    }
  }

  private void install(String module, List<Step<?>> steps, List<String> requires) {
    StepBundle.install(
        nodes.home(),
        module,
        new ModuleContents(
            steps,
            Optional.empty(),
            false,
            List.of(),
            Map.of(),
            requires,
            requires.stream().map(it -> it + ".port").toList(),
            ModuleContents.WithModels.ONCE));
  }
}
