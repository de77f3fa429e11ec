package dev.strixup.testkit;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.DynamicTest;

/**
 * The tests that every step must pass. Return {@link #of} from a JUnit {@code @TestFactory}.
 *
 * <p>The supplier must build a fresh, identical scenario each time, which the step can satisfy.
 */
public final class StepContract {
  private StepContract() {}

  public static Stream<DynamicTest> of(Supplier<? extends Scenario<?>> fresh) {
    return Stream.of(
        DynamicTest.dynamicTest("inspection changes nothing", () -> onlyReads(fresh.get())),
        DynamicTest.dynamicTest("it converges", () -> converged(fresh.get(), "")),
        DynamicTest.dynamicTest("a repeat changes nothing", () -> repeats(fresh.get())),
        DynamicTest.dynamicTest(
            "it converges when cut off after any command", () -> survivesCuts(fresh)));
  }

  private static void onlyReads(Scenario<?> scenario) {
    Assertions.assertFalse(scenario.targets().isEmpty(), "The step runs on none of these nodes");
    scenario.targets().forEach(scenario::inspect);
  }

  private static Scenario<?> converged(Scenario<?> scenario, String when) {
    for (Finding finding : scenario.converge()) {
      Assertions.assertInstanceOf(Finding.Satisfied.class, finding, () -> when + finding);
    }
    return scenario;
  }

  private static void repeats(Scenario<?> scenario) {
    Object state = converged(scenario, "").snapshot();
    List<String> applied = scenario.applied();
    converged(scenario, "On the repeat: ");
    Assertions.assertEquals(applied, scenario.applied(), "The repeat applied changes");
    Assertions.assertEquals(state, scenario.snapshot(), "The repeat changed a node");
  }

  private static void survivesCuts(Supplier<? extends Scenario<?>> fresh) {
    Scenario<?> clean = fresh.get();
    // The supplier may have prepared the nodes with an earlier run.
    int first = clean.commandCount() + 1;
    converged(clean, "");
    for (int command = first; command <= clean.commandCount(); command++) {
      Scenario<?> scenario = fresh.get();
      scenario.cutAfter(command);
      ConnectionLost cut =
          Assertions.assertThrows(
              ConnectionLost.class, scenario::converge, "The step hid a lost connection");
      converged(scenario, cut.getMessage() + ": ");
      Assertions.assertEquals(
          clean.snapshot(), scenario.snapshot(), cut.getMessage() + ", the end state differs");
    }
  }
}
