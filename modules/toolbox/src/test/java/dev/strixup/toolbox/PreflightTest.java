package dev.strixup.toolbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolbox.ToolboxSettings.Accelerator;
import dev.strixup.toolbox.ToolboxSettings.Tool;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Nodes as installed: with curl, and with neither podman nor skopeo. */
class PreflightTest {
  private static final String STORE = "/home/ops/.local/share/containers/storage";
  private static final String MANIFESTS = "https://registry.test/v2/own/vllm/manifests/";
  private static final Map<String, String> PAGES =
      Map.of(
          MANIFESTS + "latest",
          """
          {"manifests": [{"digest": "sha256:arm", "platform": {"architecture": "arm64"}},
                         {"digest": "sha256:amd", "platform": {"architecture": "amd64"}}]}""",
          MANIFESTS + "sha256:amd",
          "{\"layers\": [{\"size\": 1000}, {\"size\": 24}]}");

  @TestFactory
  Stream<DynamicTest> sizingKeepsTheContract() {
    return StepContract.of(() -> nodes(new SizeImage(), "latest"));
  }

  @TestFactory
  Stream<DynamicTest> checkingKeepsTheContract() {
    return StepContract.of(() -> nodes(new CheckImage(), "latest").fact(SizeImage.STORE, STORE));
  }

  @Test
  void theImageIsSizedThroughATokenAndAnIndex() {
    assertThat(facts(nodes(new SizeImage(), "latest")))
        .containsAllEntriesOf(Map.of(SizeImage.STORE, STORE, SizeImage.BYTES_TO_PULL, "5120"))
        .hasEntrySatisfying(
            SizeImage.WANTED,
            image -> assertThat(image).startsWith("registry.test/own/vllm@sha256:"));
  }

  @Test
  void aNodeThatHasThePinnedImageAsksNoRegistry() {
    String image = "r/v@sha256:" + "a".repeat(64);
    Scenario<ToolboxSettings> scenario = nodes(new SizeImage(), "latest");
    scenario
        .node(0)
        .file(Pin.PATH, "registry.test/own/vllm:latest " + image + " 7\n")
        .on("store.sh", command -> Program.prints(""));

    assertThat(facts(scenario))
        .isEqualTo(Map.of(SizeImage.BYTES_TO_PULL, "0", SizeImage.WANTED, image));
    assertThat(scenario.node(0).commands().toString()).doesNotContain("curl", "skopeo");
  }

  @Test
  void aMisspeltTagAndAFolderOfRootsAreListedTogether() {
    assertThat(facts(nodes(new SizeImage(), "latets"))).containsOnlyKeys(SizeImage.STORE);

    Scenario<ToolboxSettings> scenario =
        nodes(new CheckImage(), "latets").fact(SizeImage.STORE, STORE);
    String fields = String.join("\0", "owner", "/home/ops/.local", "root", "ops", STORE);
    scenario.node(0).on("unwritable.sh", command -> Program.prints(fields));

    assertThat(problems(scenario))
        .extracting(Problem::remedy)
        .containsExactly(
            "On the node, run:\nsudo chown -R ops: /home/ops/.local",
            "The server has nothing of that name. Check its spelling.\n"
                + "To continue anyway, add \"waive: [registry]\" to the cluster file.");
  }

  @Test
  void aRefusalProvesNothingWherePodmanWillHaveAMirror() {
    Scenario<ToolboxSettings> scenario =
        nodes(new CheckImage(), "latets").fact(SizeImage.STORE, STORE);
    scenario.node(0).file("/etc/containers/registries.conf", "# [[registry.mirror]]\n");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.NeedsOperator.class);

    scenario.node(0).file("/etc/containers/registries.conf", "[[registry.mirror]]\n");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @Test
  void aSmallVolumeInALargeGroupGetsTheCommandThatExtendsIt() {
    Scenario<ToolboxSettings> scenario =
        nodes(new CheckImage(), "latest")
            .fact(SizeImage.STORE, STORE)
            .fact(SizeImage.BYTES_TO_PULL, "" + (40L << 30));
    scenario.node(0).on("free-space.sh", command -> Program.prints("" + (13L << 30)));
    assertThat(problems(scenario).get(0).remedy()).startsWith("Free 27.0 GiB");

    scenario.node(0).on("volume.sh", c -> Program.prints("  /dev/fedora/root " + (900L << 30)));
    assertThat(problems(scenario).get(0).remedy())
        .contains("900.0 GiB", "sudo lvextend --resizefs --extents +100%FREE /dev/fedora/root");
  }

  @Test
  void aStoreOnANetworkFileSystemIsRefusedBeforePodmanIsInstalled() {
    Scenario<ToolboxSettings> scenario =
        nodes(new CheckImage(), "latest").fact(SizeImage.STORE, STORE);
    scenario.node(0).on("free-space.sh", command -> Program.prints("nfs4\n"));
    assertThat(problems(scenario)).singleElement().asString().contains("nfs4", "graphroot");
  }

  @TestFactory
  Stream<DynamicTest> judgingPodmanKeepsTheContract() {
    return StepContract.of(() -> nodes(new CheckPodman(), "latest"));
  }

  @Test
  void aPodmanThatDoesNotWorkStopsThePreflightAndWithholdsNoFactFromOtherChecks() {
    Scenario<ToolboxSettings> sizing = nodes(new SizeImage(), "latest");
    sizing.node(0).on("store.sh", c -> new Output(1, STORE + "\n0 900 800 /data\n", "I/O error"));
    Map<String, String> facts = facts(sizing);
    assertThat(facts).containsKey(SizeImage.WANTED).doesNotContainKey(SizeImage.STORE);

    Scenario<ToolboxSettings> judging = nodes(new CheckPodman(), "latest");
    facts.forEach(judging::fact);
    assertThat(problems(judging))
        .singleElement()
        .asString()
        .contains("at /data is full", "I/O error", "Free some space");
    assertThat(judging.node(0).commands()).isEmpty();
  }

  @Test
  void aPodmanThatOnlyLacksAPackagePassesAndIsNotTakenToHaveTheImage() {
    Scenario<ToolboxSettings> scenario = nodes(new SizeImage(), "latest");
    String error = "exec: \"newuidmap\": executable file not found in $PATH";
    scenario.node(0).on("store.sh", command -> new Output(1, STORE + "\n", error));
    assertThat(facts(scenario)).containsEntry(SizeImage.STORE, STORE);
  }

  private static Scenario<ToolboxSettings> nodes(Step<ToolboxSettings> step, String tag) {
    ToolboxSettings settings =
        new ToolboxSettings(
            "registry.test/own/vllm:" + tag, Accelerator.ROCM, Tool.AUTO, Optional.empty());
    return Scenario.of(step, settings, 1)
        .eachNode(
            node ->
                node.on("store.sh", command -> Program.prints(STORE + "\n"))
                    .on("free-space.sh", command -> Program.prints("ext4\n"))
                    .on("curl", PreflightTest::registry));
  }

  private static Output registry(Command curl) {
    String url = curl.arguments().get(curl.arguments().size() - 1);
    if (url.equals("https://auth.test/token?service=images&scope=repository:own/vllm:pull")) {
      return new Output(0, "{\"token\": \"anyone\"}", "\nstatus 200 {}");
    }
    if (!curl.input().contains("Authorization: Bearer anyone")) {
      String challenge = "Bearer realm=\\\"https://auth.test/token\\\",service=\\\"images\\\"";
      return new Output(0, "", "\nstatus 401 {\"www-authenticate\": [\"" + challenge + "\"]}");
    }
    return PAGES.containsKey(url)
        ? new Output(0, PAGES.get(url), "\nstatus 200 {}")
        : new Output(0, "manifest unknown", "\nstatus 404 {}");
  }

  private static Map<String, String> facts(Scenario<?> scenario) {
    return ((Finding.Satisfied) scenario.inspect(0)).facts();
  }

  private static List<Problem> problems(Scenario<?> scenario) {
    return ((Finding.NeedsOperator) scenario.inspect(0)).problems();
  }
}
