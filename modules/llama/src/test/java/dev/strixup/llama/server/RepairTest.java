package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.containers.UserService;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.model.CheckModel;
import dev.strixup.llama.model.PreflightModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.llama.weights.ChooseCache;
import dev.strixup.llama.weights.DownloadWeights;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.NodeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
  private static final String GUARD = "/etc/systemd/system/strixup-llama-guard.service";
  private static final String WEIGHTS = "/srv/m.gguf";
  private static final String TEMPLATE = "/srv/chat.jinja";

  private final FakeCluster cluster = new FakeCluster();
  private LlamaSettings settings =
      Choices.with(
          c -> {
            c.model = WEIGHTS;
            c.flags = List.of("--chat-template-file", TEMPLATE);
            c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET);
          });
  private Scenario<LlamaSettings> nodes = cluster.scenario(new CheckModel(), settings, 2);

  private String report = "{\"phase\": \"serving\"}";
  private String answer = "{}";

  @BeforeEach
  void serve() {
    cluster.header = Gguf.header("block_count=2", 0, "a 0 1024 0");
    nodes.node(0).file(WEIGHTS, "1000000");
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
    "template, llama.flags",
    "no template, llama.flags"
  })
  void aChangedFileOnlyWarnsWhileTheServerRunsAndKeepsAStoppedOneFromStarting(
      String change, String what) {
    switch (change) {
      case "half" -> nodes.node(0).file(WEIGHTS, "500");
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
    assertThat(warnings()).containsExactly("A change to llama.secret-env is not applied yet");

    stop(0);
    repair(new StartService()).converge();

    assertThat(nodes.applied()).containsExactly("Start " + UNIT.name());
    assertThat(nodes.node(0).files()).containsEntry(SECRETS, "TOKEN=hf_accepted\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {WEIGHTS, TEMPLATE})
  void aRepairGetsPastThePreflightWithAChangedFileOnlyWhileTheModelAnswers(String file) {
    report = "";
    assertThat(repair(new PreflightModel()).inspect(0)).isInstanceOf(Finding.Satisfied.class);

    nodes.node(0).file(file, "500");
    assertNeedsApply(repair(new PreflightModel()).inspect(0), "is not applied yet");
    report = "{\"phase\": \"waiting\"}";
    assertNeedsApply(nodes.inspect(0), "is not applied yet");

    report = "{\"phase\": \"serving\"}";
    assertThat(nodes.inspect(0)).isInstanceOf(Finding.Satisfied.class);
    answer = "";
    assertThat(nodes.inspect(0)).isInstanceOf(Finding.Waiting.class);
    answer = "{\"refused\": \"HTTP 500\"}";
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
    nodes.node(0).file(WEIGHTS, "500");
    repair(new ProveAnswer()).node(0).on("/usr/bin/python3", command -> Program.prints(failing));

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

  @Test
  void theGuardOfAnEarlierReleaseOnlyWarnsWhileItsRulesAreLoaded() throws IOException {
    installEarlierGuard();
    assertThat(warnings())
        .hasSize(2)
        .allMatch(warning -> warning.contains("This release's version"));
    assertThat(on(new StartService()).inspect(0)).isInstanceOf(Finding.Drift.class);

    nodes.node(0).state().remove("table " + UNIT.name());
    assertThat(repair(new StartService()).inspect(0)).isInstanceOf(Finding.Drift.class);
  }

  @Test
  void anEditedGuardIsDrift() {
    nodes.node(0).files().merge(GUARD, "Restart=no\n", String::concat);

    assertThat(repair(new StartService()).inspect(0)).isInstanceOf(Finding.Drift.class);
  }

  @Test
  void aRepairLoadsTheRulesOfAnEarlierReleaseAsTheyAreAndAnApplyReplacesThem() throws IOException {
    installEarlierGuard();
    String table = "table " + UNIT.name();
    String earlier = nodes.node(0).state().remove(table);
    Map<String, String> files = Map.copyOf(nodes.node(0).files());

    assertThat(repair(new StartService()).converge()).allMatch(Finding.Satisfied.class::isInstance);
    assertThat(nodes.node(0).state()).containsEntry(table, earlier);
    assertThat(nodes.node(0).files()).isEqualTo(files);

    on(new StartService()).converge();
    assertThat(nodes.node(0).state().get(table)).contains("jump stranger").isNotEqualTo(earlier);
  }

  private void installEarlierGuard() throws IOException {
    String rules = "/etc/strixup-llama.nft";
    for (FakeNode node : List.of(nodes.node(0), nodes.node(1))) {
      String recorded = "../../engine/compatibility/93d5bf6/nodes/node" + (node.index() + 1);
      node.files().keySet().removeIf(path -> path.startsWith("/usr/local/libexec/"));
      for (String path : List.of(GUARD, rules)) {
        node.file(path, Files.readString(Path.of(recorded + path)));
      }
      node.state().put("table " + UNIT.name(), node.files().get(rules));
    }
  }

  private void apply() {
    for (Step<LlamaSettings> step : steps()) {
      assertThat(on(step).converge()).allMatch(Finding.Satisfied.class::isInstance);
    }
  }

  private static List<Step<LlamaSettings>> steps() {
    return List.of(
        new ChooseCache(),
        new PreflightModel(),
        new CheckModel(),
        new DownloadWeights(),
        new Rehearse(),
        new StartService());
  }

  /** The step's scenario on the nodes as they are, as a watch inspects it. */
  private Scenario<LlamaSettings> repair(Step<LlamaSettings> step) {
    Scenario<LlamaSettings> scenario = on(step).repairing();
    if (step instanceof PreflightModel) {
      scenario
          .node(0)
          .on(
              "/usr/bin/python3",
              command ->
                  Program.prints(command.arguments().contains("complete") ? answer : report));
    }
    return scenario;
  }

  private Scenario<LlamaSettings> on(Step<LlamaSettings> step) {
    Scenario<LlamaSettings> earlier = nodes;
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
    for (Step<LlamaSettings> step : steps()) {
      Scenario<LlamaSettings> scenario = repair(step);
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
