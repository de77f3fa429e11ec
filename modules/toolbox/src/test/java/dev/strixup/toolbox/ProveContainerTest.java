package dev.strixup.toolbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.testkit.Captures;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProveContainerTest {
  private static final String HEALTHY =
      """
      == memlock
      unlimited
      == gpu-devices
      /dev/kfd
      /dev/dri/renderD128
      == rocminfo
        Name:                    gfx1151
      == rdma-port
      irdma1:1, GID 3
      == rdma-devices
      /dev/infiniband/uverbs1
      == ibv_devinfo
      state: PORT_ACTIVE (4)
      == end
      """;

  @TestFactory
  Stream<DynamicTest> itKeepsTheContract() {
    return StepContract.of(() -> seeing(HEALTHY));
  }

  @ParameterizedTest
  @CsvSource({
    "unlimited, 8192, may lock only 8192 KiB",
    "/dev/kfd, '', may not open /dev/kfd",
    "gfx1151, none, ROCm finds no GPU",
    "/dev/infiniband/uverbs1, '', may not open any /dev/infiniband",
    "PORT_ACTIVE, PORT_DOWN, is not active",
    "== end, '', does not start"
  })
  void eachFaultIsNamed(String good, String bad, String words) {
    Finding.NeedsOperator finding =
        (Finding.NeedsOperator) seeing(HEALTHY.replace(good, bad)).inspect(0);
    assertThat(finding.problems()).singleElement().asString().contains(words);
  }

  @Test
  void aToolThatTheImageLacksLeavesTheDeviceUnproven() {
    Finding finding = seeing(HEALTHY.replaceFirst(".*gfx1151", "(not in the image)")).inspect(0);
    assertThat(((Finding.Satisfied) finding).warnings())
        .singleElement()
        .asString()
        .contains("GPU is unproven");
  }

  @Test
  void anImageWithoutBashIsLeftToTheProofOfItsServer() {
    String said = "Error: crun: executable file `bash` not found in $PATH: No such file";
    Scenario<ToolboxSettings> scenario = seeing("");
    scenario.node(0).on("as-service.sh", command -> Program.fails(127, said));

    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.Satisfied.class)
        .asString()
        .contains("has no bash");
  }

  @Test
  void memlockMattersOnlyWithRdma() {
    Scenario<ToolboxSettings> scenario = seeing(HEALTHY.replace("unlimited", "8192"));
    assertThat(scenario.fact("network.transport", "ethernet").inspect(0))
        .isInstanceOf(Finding.Satisfied.class);
  }

  @Test
  void anAbsentGpuIsReportedAsAbsent() {
    Scenario<ToolboxSettings> scenario = seeing(HEALTHY);
    scenario.node(0).files().remove("/dev/kfd");
    assertThat(scenario.inspect(0).toString()).contains("/dev/kfd is absent");
  }

  @ParameterizedTest
  @CsvSource({
    "irdma-e810-roce, true",
    "mlx4-infiniband-open-errors, true",
    "siw-iwarp-tabs, true",
    "mlx5-port-down, false",
    "abi-mismatch-no-devices, false"
  })
  void realVerbsOutputIsJudgedByItsPort(String capture, boolean active) {
    String verbs = Captures.read("ibv_devinfo/" + capture + ".txt");
    Finding finding = seeing(HEALTHY.replace("state: PORT_ACTIVE (4)", verbs)).inspect(0);
    assertThat(finding instanceof Finding.Satisfied).isEqualTo(active);
  }

  @ParameterizedTest
  @CsvSource({"PORT_ACTIVE (4), true", "PORT_INIT (2), false"})
  void verbsOutputIsJudgedByItsPortDespiteWarnings(String state, boolean active) {
    String verbs =
        "Failed to open device\nhca_id:\tirdma1\n\t\tport:\t1\n\t\t\tstate:\t\t\t%s\n\t\t\tactive_mtu:\t\t4096 (5)"
            .formatted(state);
    Finding finding = seeing(HEALTHY.replace("state: PORT_ACTIVE (4)", verbs)).inspect(0);
    assertThat(finding instanceof Finding.Satisfied).isEqualTo(active);
  }

  @Property(seed = "5", tries = 100)
  void oddOutputNeverPasses(@ForAll String output) {
    assertThat(seeing(output + "\n== end\n").inspect(0)).isInstanceOf(Finding.NeedsOperator.class);
  }

  private static Scenario<ToolboxSettings> seeing(String inside) {
    ToolboxSettings settings =
        new ToolboxSettings(
            "registry.test/vllm",
            ToolboxSettings.Accelerator.ROCM,
            ToolboxSettings.Tool.AUTO,
            Optional.empty());
    return Scenario.of(new ProveContainer(), settings, 1)
        .fact("toolbox.image", "registry.test/vllm@sha256:a")
        .fact("toolbox.accelerator", "rocm")
        .fact("network.address", "192.168.100.1")
        .fact("network.transport", "roce")
        .eachNode(
            node ->
                node.file("/dev/kfd", "").on("as-service.sh", command -> Program.prints(inside)));
  }
}
