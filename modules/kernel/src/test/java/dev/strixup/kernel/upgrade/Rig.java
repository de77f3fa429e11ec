package dev.strixup.kernel.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Upgrade;
import dev.strixup.kernel.KernelSettings;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** One machine under the three steps, each of which is reached once the one before is satisfied. */
record Rig(Scenario<KernelSettings> scenario, Machine machine) {
  /** The distributions. */
  enum Kind {
    DEBIAN,
    FEDORA
  }

  static Rig of(Kind kind) {
    Step<KernelSettings> choose = new ChooseKernel();
    Step<KernelSettings> all =
        new Step<>() {
          @Override
          public StepSpec<KernelSettings> spec() {
            return new KeepKernel().spec();
          }

          @Override
          public Finding inspect(Inspection<KernelSettings> inspection) {
            Finding first = choose.inspect(inspection);
            Finding second =
                first instanceof Finding.Satisfied ? new TryKernel().inspect(inspection) : first;
            return second.equals(Finding.satisfied())
                ? new KeepKernel().inspect(inspection)
                : second;
          }

          @Override
          public Removal removal(Inspection<KernelSettings> inspection, Removal.Depth depth) {
            return choose.removal(inspection, depth);
          }
        };
    Scenario<KernelSettings> scenario =
        Scenario.of(
                all, new KernelSettings(KernelSettings.Iommu.PT, Optional.empty(), List.of()), 1)
            .fact(KeepKernel.TRIED, "false");
    FakeNode node = scenario.node(0);
    return new Rig(
        scenario, kind == Kind.DEBIAN ? new DebianMachine(node) : new FedoraMachine(node));
  }

  static Stream<DynamicTest> contract(Function<Rig, Scenario<?>> run) {
    return Stream.of(Kind.values()).flatMap(kind -> StepContract.of(() -> run.apply(of(kind))));
  }

  Scenario<KernelSettings> wanting(String release, boolean onTrial) {
    return scenario.versions(Map.of(Kernels.NAME, release), onTrial);
  }

  /** A run that names no version, on a node that has had a trial. */
  Scenario<KernelSettings> ordinaryRun() {
    return scenario.versions(Map.of(), false).fact(KeepKernel.TRIED, "true");
  }

  Finding tryNewer() {
    return wanting(machine.newer, true).converge().get(0);
  }

  void settleOn(String release) {
    assertThat(wanting(release, false).converge().get(0)).isInstanceOf(Finding.Satisfied.class);
  }

  Upgrade offered() {
    return new KernelSubject().newer(scenario.inspection(0), Upgrade.Part.SYSTEM);
  }
}
