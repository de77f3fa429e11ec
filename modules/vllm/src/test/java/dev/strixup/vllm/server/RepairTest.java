package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.containers.UserService;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.model.PreflightModel;
import dev.strixup.vllm.settings.VllmSettings;
import dev.strixup.vllm.weights.ChooseCache;
import dev.strixup.vllm.weights.CompleteSnapshot;
import dev.strixup.vllm.weights.CopyWeights;
import dev.strixup.vllm.weights.DownloadWeights;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A watch's check and repair put nothing into service that was not applied. */
class RepairTest {
  private static final UserService UNIT = Choices.usual().names().unit();
  private static final String SECRETS = UNIT.stateFolder() + "/secret-env";
  private static final String WEIGHTS = "/srv/m/model.safetensors";
  private static final String TEMPLATE = "/srv/chat.jinja";

  private final FakeCluster cluster = new FakeCluster();
  private VllmSettings settings =
      Choices.with(
          c -> {
            c.model = "/srv/m";
            c.flags = List.of("--chat-template", TEMPLATE);
            c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET);
          });
  private Scenario<VllmSettings> nodes = cluster.scenario(new CheckModel(), settings, 2);

  private String report = "{\"phase\": \"serving\"}";

  @BeforeEach
  void serve() {
    nodes.node(0).file(WEIGHTS, "size 1000").file("/srv/m/config.json", cluster.config());
    nodes.node(0).file(TEMPLATE, "a template");
    apply();
  }

  @Test
  void nothingThatIsUnchangedGivesAWarning() {
    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "half, the model",
    "missing, the model",
    "template, vllm.flags",
    "no template, vllm.flags"
  })
  void aChangedFileOnlyWarnsWhileTheServerRunsAndKeepsAStoppedOneFromStarting(
      String change, String what) {
    switch (change) {
      case "half" -> nodes.node(0).file(WEIGHTS, "size 500");
      case "missing" -> nodes.node(0).files().remove(WEIGHTS);
      case "template" -> nodes.node(0).file(TEMPLATE, "an edited template");
      default -> nodes.node(0).files().remove(TEMPLATE);
    }
    assertThat(warnings()).singleElement().asString().contains(what, "is not applied yet");

    for (int node : List.of(1, 0)) {
      stop(node);
      assertNeedsApply(repair(new StartService()).converge().get(node), what);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"another-key", "", "two\nlines"})
  void aChangedSecretOnlyWarnsAndAStoppedServerStartsWithTheAppliedOne(String key) {
    cluster.secret = key.isEmpty() ? "\n\n\n" : key;
    assertThat(warnings()).containsExactly("A change to vllm.secret-env is not applied yet");

    stop(0);
    repair(new StartService()).converge();

    assertThat(nodes.applied()).containsExactly("Start " + UNIT.name());
    assertThat(nodes.node(0).files()).containsEntry(SECRETS, "TOKEN=hf_accepted\n");
  }

  @Test
  void aRepairStartsNoRayForAServerThatWouldThenLoadAChangedModel() {
    report = "{\"phase\": \"waiting\"}";
    assertThat(repair(new PreflightModel()).inspect(0)).isInstanceOf(Finding.Satisfied.class);
    nodes.node(0).file(WEIGHTS, "size 500");

    assertNeedsApply(nodes.inspect(0), "is not applied yet");
  }

  @Test
  void aLostSecretIsWrittenAgainOnlyIfTheControllerHasTheAppliedOne() {
    stop(0);
    nodes.node(0).files().remove(SECRETS);
    cluster.secret = "another-key";
    assertNeedsApply(repair(new StartService()).converge().get(0), "lost the secrets");

    cluster.secret = "hf_accepted";
    repair(new StartService()).converge();
    assertThat(nodes.node(0).files()).containsEntry(SECRETS, "TOKEN=hf_accepted\n");
  }

  @Test
  void anApplyPutsAChangeIntoServiceAndSaysThatItInterrupts() {
    cluster.secret = "another-key";

    assertThat(((Finding.Drift) on(new StartService()).inspect(0)).changes())
        .extracting(Change::kind)
        .containsExactly(Change.Kind.INTERRUPTING);
    nodes.converge();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void aServerThatFailsIsNotRestartedOntoAChangedModel() {
    String failing = "{\"phase\": \"backing-off\", \"failures\": 1, \"failure\": {}}";
    nodes.node(0).file(WEIGHTS, "size 500");
    repair(new ProveCompletion())
        .node(0)
        .on("/usr/bin/python3", command -> Program.prints(failing));

    assertNeedsApply(nodes.converge().get(0), "cannot be started as it was applied");
  }

  @ParameterizedTest
  @ValueSource(strings = {WEIGHTS, TEMPLATE})
  void thePreflightFailsOnceAnAppliedFileIsGoneAndNeverAsksTheHub(String file) {
    assertThat(on(new PreflightModel()).inspect(0)).isInstanceOf(Finding.Satisfied.class);
    nodes.node(0).files().remove(file);

    assertThat(nodes.inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("/srv/");
    assertThat(nodes.node(0).commands())
        .noneMatch(command -> command.toString().contains("hub.test"));
  }

  @Test
  void aHubsModelStaysAtItsCommitWithoutItsPinItsTokenOrTheHub() {
    settings = Choices.with(c -> c.token = Optional.of(FakeCluster.SECRET));
    apply();
    assertThat(on(new PreflightModel()).inspect(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(nodes.node(0).commands())
        .noneMatch(command -> command.toString().contains("hub.test"));

    cluster.secret = "not a token";
    nodes.node(0).files().keySet().removeIf(path -> path.startsWith(".local/state/strixup/models"));
    assertThat(warnings()).isEmpty();

    nodes.node(0).files().remove(UNIT.folder() + "/applied.json");
    assertNeedsApply(repair(new CheckModel()).converge().get(0), "pin is gone");
  }

  @Test
  void aNewReleaseOnlyWarnsButAnEditedProgramIsDrift() {
    nodes.node(0).file(UNIT.folder() + "/head.py", "another");
    assertThat(repair(new StartService()).inspect(0)).isInstanceOf(Finding.Drift.class);

    nodes.node(0).file(".config/systemd/user/" + UNIT.name() + ".service", "ln -sfn earlier");
    nodes.node(0).state().put("started " + UNIT.name(), "earlier");
    assertThat(warnings()).singleElement().asString().contains("This release's version");

    stop(0);
    repair(new StartService()).converge();
    assertThat(nodes.node(0).state()).containsEntry("started " + UNIT.name(), "earlier");
  }

  private void apply() {
    for (Step<VllmSettings> step : steps()) {
      assertThat(on(step).converge()).allMatch(Finding.Satisfied.class::isInstance);
    }
  }

  private static List<Step<VllmSettings>> steps() {
    return List.of(
        new ChooseCache(),
        new PreflightModel(),
        new CheckModel(),
        new DownloadWeights(),
        new CompleteSnapshot(),
        new CopyWeights(),
        new Rehearse(),
        new StartService());
  }

  /** The step's scenario on the nodes as they are, as a watch inspects it. */
  private Scenario<VllmSettings> repair(Step<VllmSettings> step) {
    Scenario<VllmSettings> scenario = on(step).repairing();
    if (step instanceof PreflightModel) {
      scenario
          .node(0)
          .on(
              "/usr/bin/python3",
              command -> Program.prints(command.arguments().contains("complete") ? "{}" : report));
    }
    return scenario;
  }

  private Scenario<VllmSettings> on(Step<VllmSettings> step) {
    Scenario<VllmSettings> earlier = nodes;
    nodes = cluster.scenario(step, settings, 2);
    return nodes.eachNode(
        node -> {
          earlier.node(node.index()).files().forEach(node::file);
          for (String path : List.of(SECRETS, UNIT.folder() + "/applied.json")) {
            Optional.ofNullable(node.files().get(path))
                .ifPresent(text -> node.execute(NodeFiles.USER.write(path, "600", text)));
          }
          node.state().putAll(earlier.node(node.index()).state());
          node.on("named-files.sh", command -> template(node));
        });
  }

  private static Output template(FakeNode node) {
    String text = node.files().get(TEMPLATE);
    String line = "r:%1$s\t%2$s\t%1$s\t%1$s\n".formatted(TEMPLATE, String.valueOf(text).length());
    return Program.prints("/home/ops\n" + (text == null ? "" : line));
  }

  private void stop(int node) {
    nodes.node(node).state().remove("started " + UNIT.name());
  }

  /** Every step is satisfied on every node. Gives their warnings. */
  private List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (Step<VllmSettings> step : steps()) {
      Scenario<VllmSettings> scenario = repair(step);
      for (Finding finding : scenario.converge()) {
        assertThat(finding).as(step.spec().id()).isInstanceOf(Finding.Satisfied.class);
        ((Finding.Satisfied) finding)
            .warnings()
            .forEach(warning -> warnings.add(warning.problem()));
      }
      assertThat(scenario.applied()).as(step.spec().id()).isEmpty();
    }
    return warnings;
  }

  private void assertNeedsApply(Finding finding, String words) {
    assertThat(finding)
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains(words, "strixup apply");
    assertThat(nodes.applied()).isEmpty();
  }
}
