package dev.strixup.toolbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Finding;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.Upgrade;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolbox.ToolboxSettings.Accelerator;
import dev.strixup.toolbox.ToolboxSettings.Tool;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolboxTest {
  private static final String DIGEST = "sha256:" + "a".repeat(64);
  private static final String IMAGE = "registry.test:5000/vllm@" + DIGEST;
  private static final ToolboxSettings SETTINGS = named("registry.test:5000/vllm:latest");

  @TestFactory
  Stream<DynamicTest> pinningKeepsTheContract() {
    return StepContract.of(() -> scenario(new PinImage()));
  }

  @TestFactory
  Stream<DynamicTest> pullingKeepsTheContract() {
    return StepContract.of(() -> scenario(new PullImage()));
  }

  @TestFactory
  Stream<DynamicTest> creatingTheToolboxKeepsTheContract() {
    return StepContract.of(() -> scenario(new CreateToolbox()));
  }

  @Test
  void aPullShowsTheBytesThatHaveArrivedAndThenThatItUnpacks() {
    Scenario<ToolboxSettings> scenario = scenario(new PullImage());
    long total = Long.parseLong(scenario.inspection(0).fact(PinImage.BYTES));
    scenario.node(0).on("job.sh", command -> Program.prints("RUNNING 0 0\nCopying blob sha256:a"));
    scenario.node(0).on("pulled.sh", command -> Program.prints(total / 4 + "\n"));
    Finding.Waiting pulling = (Finding.Waiting) scenario.inspect(0);
    assertThat(pulling.fraction()).hasValue(0.25);
    assertThat(pulling.totalBytes()).isEqualTo(total);

    scenario.node(0).on("pulled.sh", command -> Program.prints(total + "\n"));
    assertThat(scenario.inspect(0)).isEqualTo(Finding.waiting("Unpacking the image"));
  }

  @Test
  void aRepairNeverAsksWhatATagStandsFor() {
    Scenario<ToolboxSettings> scenario = scenario(new PinImage()).repairing();

    assertThat(scenario.converge().get(0)).asString().contains("lost the pinned", "strixup apply");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aTagThatMovesDoesNotMoveThePin() {
    Scenario<ToolboxSettings> scenario = scenario(new PinImage());
    scenario.converge();
    scenario.node(0).state().put("registry", "sha256:" + "b".repeat(64));
    assertThat(((Finding.Satisfied) scenario.inspect(0)).facts())
        .containsEntry("toolbox.image", IMAGE);
  }

  @Test
  void anUpgradeMovesThePinAndGoingBackNeedsNoRegistry() {
    String name = "image " + SETTINGS.image();
    String newer = "sha256:" + "b".repeat(64);
    ToolboxSubject subject = new ToolboxSubject();
    Scenario<ToolboxSettings> scenario = scenario(new PinImage());
    scenario.converge();
    assertThat(subject.newer(scenario.inspection(0), Upgrade.Part.IMAGE)).isEqualTo(Upgrade.NONE);

    scenario.node(0).state().put("registry", newer);
    scenario.node(0).on("podman", command -> Program.fails(125, "image not known"));
    Upgrade offer = subject.newer(scenario.inspection(0), Upgrade.Part.IMAGE);
    assertThat(((Finding.Drift) scenario.versions(offer.versions(), true).inspect(0)).warnings())
        .isEmpty();
    scenario.converge();
    assertThat(subject.versions(scenario.inspection(0))).isEqualTo(Map.of(name, newer));

    scenario.node(0).on("skopeo", command -> Program.fails(1, "no route to host"));
    scenario.node(0).on("podman", command -> Program.prints("4000\n"));
    scenario.versions(Map.of(name, DIGEST), false);
    assertThat(((Finding.Drift) scenario.inspect(0)).warnings()).isEmpty();
    scenario.converge();
    assertThat(((Finding.Satisfied) scenario.inspect(0)).facts())
        .containsEntry("toolbox.image", IMAGE);
  }

  @Test
  void aNewDefaultIsAnnouncedWithTheSettingThatKeepsTheOldDigest() {
    String old = "registry.test:5000/vllm:old";
    String pinned = "registry.test:5000/vllm@sha256:" + "c".repeat(64);
    Scenario<ToolboxSettings> moving = scenario(new PinImage());
    moving.node(0).file(Pin.PATH, old + " " + pinned + " 7\n");
    assertThat(((Finding.Drift) moving.inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("The image changes", "set toolbox.image to " + old)
        .doesNotContain("No digest is pinned");

    Scenario<ToolboxSettings> staying = Scenario.of(new PinImage(), named(old), 1);
    staying.node(0).file(Pin.PATH, old + " " + pinned + " 7\n");
    assertThat(((Finding.Satisfied) staying.inspect(0)).facts()).containsValue(pinned);
  }

  @ParameterizedTest
  @CsvSource({":latest, 59, 0", ":latest, 61, 1", ":latest, 20000, 0", "@sha256:, 61, 0"})
  void anUpgradeWarnsOfATagThatIsNoLongerRebuilt(String version, int days, int warnings) {
    String image = version.startsWith("@") ? IMAGE : SETTINGS.image();
    Scenario<ToolboxSettings> scenario = Scenario.of(new PinImage(), named(image), 1);
    String described =
        "{\"Digest\": \"%s\", \"Created\": \"%s\"}"
            .formatted(DIGEST, Instant.now().minus(Duration.ofDays(days)));
    scenario.node(0).on("skopeo", command -> Program.prints(described));
    scenario.converge();

    Upgrade offer = new ToolboxSubject().newer(scenario.inspection(0), Upgrade.Part.IMAGE);

    assertThat(offer.versions()).isEmpty();
    assertThat(offer.warnings()).hasSize(warnings);
  }

  @Test
  void aRegistryThatRefusesIsQuoted() {
    Scenario<ToolboxSettings> scenario = scenario(new PinImage());
    scenario.node(0).on("skopeo", command -> Program.fails(2, "manifest unknown"));
    assertThat(scenario.converge().toString()).contains("manifest unknown", "toolbox.image");
  }

  @Test
  void nothingIsPulledOntoADiskWithoutRoom() {
    Scenario<ToolboxSettings> scenario = scenario(new PullImage());
    scenario.eachNode(
        node -> node.on("free-space.sh", command -> Program.prints("" + (20L << 30))));
    assertThat(scenario.converge().toString())
        .contains("needs about 40.0 GiB", "needs about 50.0 GiB", "20.0 GiB free");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aToolboxThatWasEnteredIsNeitherReplacedNorPurged() {
    Scenario<ToolboxSettings> scenario = scenario(new CreateToolbox());
    scenario.node(0).state().put("box", "old false");
    scenario.node(1).state().put("box", "old true");
    assertThat(((Finding.Satisfied) scenario.converge().get(0)).warnings()).hasSize(1);
    assertThat(scenario.node(1).state()).containsEntry("box", "new true");

    assertThat(scenario.remove(Removal.Depth.PURGE))
        .singleElement()
        .asString()
        .contains("you have used");
    assertThat(scenario.node(0).state()).containsEntry("box", "old false");
    assertThat(scenario.node(1).state()).doesNotContainKey("box");
  }

  @Test
  void aDamagedToolboxIsAWarningAndIsNotCreatedAgain() {
    Scenario<ToolboxSettings> scenario = scenario(new CreateToolbox());
    scenario
        .node(0)
        .on(
            "podman",
            command -> new Output(command.arguments().contains("exists") ? 0 : 125, "", ""));
    assertThat(warnings(scenario, 0)).singleElement().asString().contains("is damaged");
  }

  @Test
  void aToolboxIsNotRemovedBecauseTheImageCannotBeInspected() {
    Scenario<ToolboxSettings> scenario = scenario(new CreateToolbox());
    Output box = Program.prints("new true");
    Output image = Program.fails(125, "no such file or directory");
    scenario.node(0).on("podman", command -> command.arguments().contains("image") ? image : box);
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @Test
  void aToolboxIsSaidToLackTheGpuOnlyWhereTheDeviceNeedsAGroup() {
    Scenario<ToolboxSettings> scenario = scenario(new CreateToolbox());
    scenario.node(0).state().put("closed", "/dev/kfd has mode 660");
    scenario.converge();
    assertThat(warnings(scenario, 0))
        .singleElement()
        .asString()
        .contains("cannot use the GPU", "mode 660", "distrobox");
    assertThat(warnings(scenario, 1)).isEmpty();
  }

  @Test
  void distroboxReplacesAnUnusedToolboxAndAnEnteredOneKeepsItsWarning() {
    Scenario<ToolboxSettings> scenario = scenario(new CreateToolbox());
    scenario.eachNode(
        node -> {
          node.state().put("closed", "/dev/kfd has mode 660");
          node.state().put("box", "new " + (node.index() == 0));
          node.on("distrobox", creating(node, "new true distrobox"));
        });
    scenario.converge();
    assertThat(scenario.node(0).state()).containsEntry("box", "new true distrobox");
    assertThat(warnings(scenario, 0)).isEmpty();
    assertThat(scenario.inspect(1).toString()).contains("cannot use the GPU", "toolbox enter");
  }

  @Test
  void theRegistryIsAskedForADigestWithoutItsTag() {
    assertThat(named("registry.test:5000/vllm:dev@" + DIGEST).reference()).isEqualTo(IMAGE);
    assertThat(named("registry.test:5000/vllm").repository()).isEqualTo("registry.test:5000/vllm");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "vllm", "--privileged", "docker.io/a b", "docker.io/a@sha256:12"})
  void aBadImageNameIsRefused(String image) {
    assertThatThrownBy(() -> named(image)).isInstanceOf(InvalidSetting.class);
  }

  static ToolboxSettings named(String image) {
    return new ToolboxSettings(image, Accelerator.ROCM, Tool.AUTO, Optional.empty());
  }

  private static Scenario<ToolboxSettings> scenario(Step<ToolboxSettings> step) {
    return Scenario.of(step, SETTINGS, 2)
        .fact("toolbox.image", IMAGE)
        .fact("toolbox.image-bytes", "" + (10L << 30))
        .eachNode(ToolboxTest::teach);
  }

  private static void teach(FakeNode node) {
    Map<String, String> state = node.state();
    node.on("free-space.sh", command -> Program.prints("" + (100L << 30)))
        .on(
            "skopeo",
            command ->
                Program.prints(
                    "{\"Digest\": \"%s\", \"LayersData\": [{\"Size\": 7}]}"
                        .formatted(state.getOrDefault("registry", DIGEST))))
        .on(
            "pull.sh",
            command -> {
              state.put("image", command.arguments().get(1));
              return Program.prints("");
            })
        .on("toolbox", command -> Program.prints(""))
        .on(
            "create.sh",
            command -> {
              state.put("box", "new true");
              return Program.prints("");
            })
        .on("podman", command -> podman(state, command.arguments()));
  }

  private static Program creating(FakeNode node, String box) {
    return command -> {
      if (command.arguments().contains("create")) {
        node.state().put("box", box);
      }
      return Program.prints("");
    };
  }

  private static List<Problem> warnings(Scenario<ToolboxSettings> scenario, int node) {
    return ((Finding.Satisfied) scenario.inspect(node)).warnings();
  }

  private static Output podman(Map<String, String> state, List<String> words) {
    switch (words.get(1)) {
      case "rm" -> state.remove("box");
      case "unshare" -> {
        return Program.prints(state.getOrDefault("closed", ""));
      }
      case "container" -> {
        return state.containsKey("box") ? Program.prints(state.get("box")) : Program.fails(125, "");
      }
      case "image" -> {
        return words.get(2).equals("inspect") || words.get(3).equals(state.get("image"))
            ? Program.prints("new\n")
            : Program.fails(1, "");
      }
      default -> {}
    }
    return Program.prints("");
  }
}
