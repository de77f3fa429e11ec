package dev.strixup.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.testkit.FakeFirewalls;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class MetricsTest {
  private static final String PROGRAM = "/usr/bin/prometheus-node-exporter";
  private static final MetricsSettings CLOSED = new MetricsSettings("127.0.0.1", 9100);
  private static final MetricsSettings OPEN = new MetricsSettings("0.0.0.0", 9101);

  @TestFactory
  Stream<DynamicTest> eachStepKeepsTheContract() {
    return Stream.of(
            StepContract.of(() -> debian(new CheckPort(), CLOSED)),
            StepContract.of(() -> debian(new InstallExporter(), CLOSED)),
            StepContract.of(() -> installed(new RunExporter(), CLOSED)),
            StepContract.of(() -> installed(new OpenMetricsPort(), OPEN)))
        .flatMap(tests -> tests);
  }

  @Test
  void thePackagesOwnServiceNeverRuns() {
    Scenario<MetricsSettings> scenario = debian(new InstallExporter(), CLOSED);
    scenario.converge();

    assertThat(scenario.node(0).files())
        .containsKey(PROGRAM)
        .doesNotContainKey(InstallExporter.PACKAGE.hold().path());
    assertThat(scenario.node(0).state().keySet())
        .noneMatch(key -> key.endsWith(InstallExporter.PACKAGE.unit()));
  }

  @Test
  void anExporterOfTheUsersIsLeftAloneAndItsPortIsNamed() {
    Scenario<MetricsSettings> install = installed(new InstallExporter(), CLOSED);
    install.converge();
    assertThat(install.applied()).isEmpty();

    Scenario<MetricsSettings> run = installed(new CheckPort(), CLOSED);
    run.node(0).on("listeners.sh", command -> Program.prints("*:9100 theirs (process 7)\n"));
    assertThat(run.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("theirs", "metrics.port");
  }

  @Test
  void aRepairKeepsTheProgramThatWasApplied() {
    Scenario<MetricsSettings> scenario = installed(new RunExporter(), CLOSED);
    scenario.converge();
    scenario.node(0).file(Exporter.SERIES_PROGRAM, "an earlier release's");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Drift.class);

    assertThat(((Finding.Satisfied) scenario.repairing().inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("not applied yet");

    scenario.node(0).execute(Exporter.systemctl("stop", Exporter.UNIT));
    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .allMatch(change -> change.kind() == Change.Kind.ORDINARY);
    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(scenario.node(0).files())
        .containsEntry(Exporter.SERIES_PROGRAM, "an earlier release's");
  }

  @Test
  void anExporterThatDoesNotAnswerParksWithItsLog() {
    Scenario<MetricsSettings> scenario = installed(new RunExporter(), CLOSED);
    scenario
        .node(0)
        .on("curl", command -> Program.fails(7, ""))
        .on("journalctl", command -> Program.prints("unknown long flag"));

    assertThat(scenario.converge().get(0)).asString().contains("does not answer", "unknown long");
  }

  @Test
  void aPurgeLeavesNoFile() {
    Scenario<MetricsSettings> scenario = installed(new RunExporter(), CLOSED);
    List<String> files = List.copyOf(scenario.node(0).files().keySet());
    scenario.converge();

    scenario.remove(Removal.Depth.PURGE);

    assertThat(scenario.node(0).files()).containsOnlyKeys(files);
    assertThat(scenario.node(0).state()).isEmpty();
  }

  @Test
  void thePortIsOpenedOnlyIfAskedAndThenEveryNodeIsATarget() {
    Scenario<MetricsSettings> closed = installed(new OpenMetricsPort(), CLOSED);
    assertThat(closed.converge().get(0)).asString().contains("['127.0.0.1:9100']");
    assertThat(closed.applied()).isEmpty();

    Scenario<MetricsSettings> open = installed(new OpenMetricsPort(), OPEN);
    assertThat(open.converge().get(0))
        .asString()
        .contains("['10.0.0.1:9101']", "['10.0.0.2:9101']");
    assertThat(open.node(1).files().get("/etc/ufw/user.rules")).contains("tcp 9101");
  }

  private static Scenario<MetricsSettings> installed(
      Step<MetricsSettings> step, MetricsSettings settings) {
    return debian(step, settings).eachNode(node -> node.file(PROGRAM, ""));
  }

  private static Scenario<MetricsSettings> debian(
      Step<MetricsSettings> step, MetricsSettings settings) {
    return Scenario.of(step, settings, 2)
        .fact("host.package-tool", "apt")
        .fact("host.user-name", "ops")
        .eachNode(FakeFirewalls::ufw)
        .eachNode(MetricsTest::teach);
  }

  private static void teach(FakeNode node) {
    node.on("install-packages.sh", command -> install(node))
        .on(
            "dpkg-query",
            command ->
                Program.prints(
                    node.files().containsKey(PROGRAM)
                        ? "prometheus-node-exporter installed\n"
                        : ""))
        .on("systemctl", command -> systemctl(node.state(), command.arguments()))
        .on(
            "printenv",
            command -> Program.prints("10.0.0.9 4000 10.0.0." + (node.index() + 1) + " 22\n"))
        .on(
            "curl",
            command ->
                Program.prints(
                    node.state().containsKey("active " + Exporter.UNIT)
                        ? "#\nstrixup_serving 0\n"
                        : ""));
  }

  /** As Debian's package does, this enables its service and starts it. */
  private static Output install(FakeNode node) {
    node.file(PROGRAM, "").state().put("enabled " + InstallExporter.PACKAGE.unit(), "");
    if (!node.files().containsKey(InstallExporter.PACKAGE.hold().path())) {
      node.state().put("active " + InstallExporter.PACKAGE.unit(), "");
    }
    return Program.prints("");
  }

  private static Output systemctl(Map<String, String> state, List<String> words) {
    String unit = words.get(words.size() - 1);
    switch (words.get(1)) {
      case "enable" -> state.putAll(Map.of("enabled " + unit, "", "active " + unit, ""));
      case "disable" -> state.remove("enabled " + unit);
      case "stop" -> state.remove("active " + words.get(2));
      case "is-enabled", "is-active" -> {
        return new Output(
            state.containsKey(words.get(1).substring(3) + " " + unit) ? 0 : 1, "", "");
      }
      case "show" -> {
        return Program.prints("LoadState=not-found\nActiveState=inactive");
      }
      default -> {}
    }
    return Program.prints("");
  }
}
