package dev.strixup.container;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Finding;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.testkit.FakeServices;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerTest {
  private static final String IMAGE = "registry.test/any@sha256:a";
  private static final Secret TOKEN = new Secret(Secret.Source.ENV, "TOKEN");

  private List<String> command = List.of();
  private List<String> args = List.of();
  private List<String> mounts = List.of();
  private Optional<Scope> scope = Optional.empty();

  @TestFactory
  Stream<DynamicTest> eachStepKeepsTheContract() {
    return Stream.of(
            StepContract.of(() -> scenario(new CheckInputs())),
            StepContract.of(() -> scenario(new RunServer())),
            StepContract.of(() -> proven("own", true)))
        .flatMap(tests -> tests);
  }

  @Test
  void withoutACommandTheImageKeepsItsEntrypointAndOnlyTheHeadRunsIt() {
    args = List.of("--port", "8080");
    Scenario<ContainerSettings> scenario = scenario(new RunServer());

    scenario.converge();

    assertThat(words(scenario))
        .containsSequence("container.sock", "8080", "--hub-cache=/srv/hub")
        .contains("--device=/dev/kfd", "--device=/dev/dri")
        .endsWith(IMAGE, "--port", "8080")
        .noneMatch(word -> word.matches("--(entrypoint|publish|network).*|.*hunter2.*"));
    assertThat(scenario.node(0).state()).containsKey("started strixup-container");
    assertThat(scenario.node(1).state()).doesNotContainKey("started strixup-container");
  }

  @Test
  void theUsersWordsStayWordsAndMountsAreReadOnly() {
    command = List.of("/bin/\"serve", "$(id); %h");
    args = List.of("--privileged");
    mounts = List.of("~/my, weights:/models");
    Scenario<ContainerSettings> scenario = scenario(new RunServer());

    scenario.converge();

    assertThat(words(scenario))
        .endsWith(
            "--mount=type=bind,\"source=/home/ops/my, weights\",\"destination=/models\",readonly",
            "--entrypoint=[\"/bin/\\\"serve\"]",
            IMAGE,
            "$(id); %h",
            "--privileged");
  }

  @Test
  void aRepairKeepsTheSecretThatWasApplied() {
    Scenario<ContainerSettings> scenario = scenario(new RunServer());
    scenario.converge();

    assertThat(scenario.secret(TOKEN, "other").inspect(0)).isInstanceOf(Finding.Drift.class);
    assertThat(((Finding.Satisfied) scenario.repairing().inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("container.secret-env is not applied yet");
  }

  @Test
  void aMissingMountIsRefusedBeforeAnyChange() {
    mounts = List.of("~/weights.gguf");
    Scenario<ContainerSettings> scenario = scenario(new CheckInputs());

    assertThat(scenario.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("/home/ops/weights.gguf");
    scenario.node(0).file("/home/ops/weights.gguf", "");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"weights", "/", "/a:b", "/a:/b:rw", "/a\n"})
  void aMountThatIsNoAbsolutePathIsRefused(String mount) {
    mounts = List.of(mount);
    assertThatThrownBy(this::settings).isInstanceOf(InvalidSetting.class);
  }

  @Test
  void aCommandLineInOneWordIsRefused() {
    command = List.of("llama-server --port 8080");
    assertThatThrownBy(this::settings).hasMessageContaining("no shell reads it");
  }

  @Test
  void theScopeGivesTheNameAndTheTask() {
    scope = model("embedding");
    assertThat(settings().servedName()).contains("own");
    assertThat(settings().task()).hasToString("embedding");
    scope = model("");
    assertThat(settings().task()).hasToString("chat");
  }

  @Test
  void placingAContainerAsksForItsMemory() {
    assertThatThrownBy(
            () -> new ContainerSubject().bytesPerNode(scenario(new RunServer()).inspection(0)))
        .isInstanceOfSatisfying(
            StepFailure.class, it -> assertThat(it.problem().remedy()).contains("memory-gib"));
  }

  @Test
  void aServerThatInsistsOnItsOwnNameIsProvenWithAWarning() {
    scope = model("");

    assertThat(((Finding.Satisfied) proven("own", true).inspect(0)).warnings()).isEmpty();
    assertThat(((Finding.Satisfied) proven("org/theirs", true).inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("ask for org/theirs at /upstream/own/v1");
  }

  @Test
  void nonsenseIsNoProof() {
    assertThat(proven("own", false).inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("capital of France");
  }

  private static Optional<Scope> model(String task) {
    return Optional.of(new Scope("own", 1, 3, List.of("node1"), 1, 0.1, false, 0, task));
  }

  private Scenario<ContainerSettings> proven(String name, boolean right) {
    String state =
        """
        {"phase": "serving", "proof": {"acceptedName": "%s", "text": "", "makesSense": %s}}
        """
            .formatted(name, right);
    return scenario(new ProveAnswer())
        .fact("toolbox.image-stored", "none")
        .eachNode(
            node ->
                node.on("/usr/bin/python3", asked -> Program.prints(state))
                    .on("store.sh", asked -> Program.prints("")));
  }

  private ContainerSettings settings() {
    return new ContainerSettings(
        "registry.test/any",
        command,
        args,
        8080,
        mounts,
        Map.of(),
        Map.of("HF_TOKEN", TOKEN),
        Optional.empty(),
        "127.0.0.1",
        Optional.empty(),
        false,
        300,
        scope);
  }

  private Scenario<ContainerSettings> scenario(Step<ContainerSettings> step) {
    return Scenario.of(step, settings(), 2)
        .fact("toolbox.image", IMAGE)
        .fact("toolbox.accelerator", "rocm")
        .fact("network.transport", "roce")
        .fact("network.address", "192.168.100.1")
        .fact("model.cache", "/srv/hub")
        .secret(TOKEN, "hunter2")
        .eachNode(FakeServices::install)
        .eachNode(node -> node.on("printenv", asked -> Program.prints("/home/ops\n")));
  }

  private static List<String> words(Scenario<ContainerSettings> scenario) {
    String config =
        scenario.node(0).files().getOrDefault(".local/share/strixup/container/service.json", "");
    return Json.list(Json.object(config).orElseThrow().getObject("stages"), "server", String.class);
  }
}
