package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Targets;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DiagnosisTest {
  @RegisterExtension final FakeCluster nodes = new FakeCluster(2);
  private final Map<String, Finding> findings = new HashMap<>();

  @BeforeEach
  void plan() {
    nodes.plan(
        step("boot.arguments"),
        step("box.image").with(spec -> spec.after("boot.arguments").gives("image")),
        step("app.service").with(spec -> spec.needs("image")),
        step("app.port").with(spec -> spec.after("app.service")),
        step("app.ready").with(spec -> spec.on(Targets.HEAD).after("app.service").needs("image")));
  }

  @Test
  void aStepIsSkippedWhenAnErrorWithholdsAFactThatItNeeds() {
    fail("node2 box.image", "node2 app.service", "node1 app.ready");

    Diagnosis diagnosis = diagnose();

    assertThat(places(diagnosis)).containsExactly("node2 box.image");
    assertThat(diagnosis.unchecked()).containsExactly("app.service", "app.ready");
  }

  @Test
  void aDriftOrAnErrorHidesNoFaultOfAStepThatOnlyComesLater() {
    findings.put("node2 app.service", Finding.drift(Change.of("Enable", Command.of("true"))));
    fail("node2 boot.arguments", "node1 app.ready");

    assertThat(places(diagnose()))
        .containsExactly("node2 boot.arguments", "node2 app.service", "node1 app.ready");
  }

  @Test
  void aProblemOfAWorkerThatTheHeadReportsTooIsShownOnce() {
    Finding damaged = Finding.needsOperator("The image on node2 is damaged", "", "Repair it.");
    findings.put("node2 app.service", damaged);
    findings.put("node1 app.ready", damaged);

    assertThat(places(diagnose())).containsExactly("node2 app.service");
  }

  @Test
  void oneProblemOfSeveralStepsIsShownOnceForEachNodeWithAllItsEvidence() {
    for (String place : List.of("node1 boot.arguments", "node1 app.port", "node2 app.port")) {
      findings.put(place, Finding.needsOperator("The disk is full", place, "Free it."));
    }

    assertThat(diagnose().items())
        .extracting(Diagnosis.Item::evidence)
        .containsExactly("node1 boot.arguments\nnode1 app.port", "node2 app.port");
  }

  @Test
  void applyIsExpectedToFixASymptomOnlyIfItFixesEveryPossibleCause() {
    assertThat(symptom().applyMends()).isFalse();
    assertThat(symptom().remedy()).isEqualTo("See the log.");

    findings.put("node2 app.service", Finding.drift(Change.of("Start", Command.of("true"))));
    assertThat(symptom().applyMends()).isTrue();
    assertThat(symptom().remedy()).isEqualTo("Fix the other errors first. See the log.");

    fail("node1 boot.arguments");
    assertThat(symptom().applyMends()).isFalse();
  }

  private Diagnosis.Item symptom() {
    Diagnosis diagnosis = diagnose();
    diagnosis.symptom("node1", "request", new Problem("No answer", "", "See the log."));
    return diagnosis.items().get(diagnosis.items().size() - 1);
  }

  private FakeStep step(String id) {
    Finding sound = Finding.satisfied().fact("image", "a");
    return FakeStep.of(id, it -> findings.getOrDefault(it.node().name() + " " + id, sound));
  }

  private void fail(String... places) {
    for (String place : places) {
      findings.put(place, Finding.needsOperator(place + " fails", "", ""));
    }
  }

  private Diagnosis diagnose() {
    Diagnosis diagnosis = new Diagnosis();
    DryRun.of(nodes.access(), nodes.modules(), DryRun.Reach.AS_FAR_AS_POSSIBLE, Set.of())
        .forEach(diagnosis::add);
    return diagnosis;
  }

  private static List<String> places(Diagnosis diagnosis) {
    return diagnosis.items().stream().map(item -> item.node() + " " + item.step()).toList();
  }
}
