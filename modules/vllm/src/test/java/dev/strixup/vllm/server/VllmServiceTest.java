package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Removal;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.settings.VllmSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class VllmServiceTest {
  private static final String SERVING =
      """
      {"phase": "serving", "rdma": true, "allReduce": {"ranks": 2, "backend": "nccl", "millis": 1}}
      """;
  private static final String SECRETS =
      Choices.usual().names().unit().stateFolder() + "/secret-env";
  private static final VllmSettings WITH_SECRET =
      Choices.with(c -> c.secretEnv = Map.of("TOKEN", FakeCluster.SECRET));

  private static final String SPEED = "{\"firstTokenMillis\": 80, \"tokensPerSecond\": 21.5}";

  private final FakeCluster cluster = new FakeCluster();
  private boolean workersCopyIsDamaged;
  private String text = "Paris";
  private String chat = "\"chats\": true";

  @TestFactory
  Stream<DynamicTest> startingKeepsTheContract() {
    return StepContract.of(() -> cluster.pinned(new StartService(), WITH_SECRET, 2));
  }

  @TestFactory
  Stream<DynamicTest> theProofKeepsTheContract() {
    return StepContract.of(() -> reporting(SERVING));
  }

  @Test
  void aSecretVariableIsInOneFileOnEachNodeAndInNoArgumentListOrDiff() {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), WITH_SECRET, 2);
    scenario.node(0).file(SECRETS, "TOKEN=the-earlier-one\n");

    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .extracting(change -> change.summary() + change.diff())
        .noneMatch(text -> text.contains(cluster.secret) || text.contains("the-earlier-one"));
    scenario.converge();

    for (FakeNode node : List.of(scenario.node(0), scenario.node(1))) {
      assertThat(node.files()).containsEntry(SECRETS, "TOKEN=" + cluster.secret + "\n");
      assertThat(node.files().values())
          .filteredOn(text -> text.contains(cluster.secret))
          .hasSize(1);
      assertThat(node.commands())
          .noneMatch(command -> command.arguments().toString().contains(cluster.secret));
    }
    assertThat(stage(scenario.node(0), "server")).contains("--env-file=" + SECRETS);
  }

  @Test
  void secretsThatAreNoLongerSetAndTheKeyOfAnEarlierReleaseAreDeleted() {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 2);
    String key = Choices.usual().names().unit().folder() + "/key/key";
    scenario.eachNode(node -> node.file(SECRETS, "TOKEN=unused\n")).node(0).file(key, "unused");

    assertThat(scenario.converge()).allMatch(Finding.Satisfied.class::isInstance);

    assertThat(scenario.node(0).files()).doesNotContainKeys(SECRETS, key);
    assertThat(scenario.node(1).files()).doesNotContainKey(SECRETS);
    assertThat(stage(scenario.node(0), "server")).noneMatch(word -> word.startsWith("--env-file"));
  }

  @Test
  void theApisKeyAndPortAreNoBusinessOfTheServer() {
    VllmSettings exposed =
        Choices.with(
            c -> {
              c.listen = "0.0.0.0";
              c.key = Optional.of(FakeCluster.SECRET);
            });
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), exposed, 2);
    scenario.converge();

    assertThat(scenario.node(0).files().values()).noneMatch(text -> text.contains(cluster.secret));
    assertThat(scenario.node(0).state().get("table strixup-vllm")).doesNotContain("sport 8000");
  }

  @Test
  void aWaiverReachesTheSupervisorWithoutARestart() {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 2);
    scenario.converge();

    assertThat(((Finding.Drift) scenario.waive("answer").inspect(0)).changes())
        .noneMatch(change -> change.kind() == Change.Kind.INTERRUPTING);
    scenario.converge();
    assertThat(
            scenario.node(0).files().get(Choices.usual().names().unit().folder() + "/watch.json"))
        .contains("\"anyAnswer\":true");
  }

  @Test
  void aRightAnswerIsNotEnoughWhileTheSupervisorKeepsClientsAway() {
    assertThat(
            reporting(SERVING.replace("\"rdma\"", "\"doubt\": \"Nonsense\", \"rdma\"")).inspect(0))
        .isInstanceOf(Finding.Waiting.class);
  }

  @Test
  void onRayOnlyTheHeadRunsAServerAndAllAgreeOnTheCluster() {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), WITH_SECRET, 2);
    scenario.converge();
    JsonObject head = config(scenario.node(0));
    JsonObject worker = config(scenario.node(1));
    assertThat(head.getObject("stages")).containsOnlyKeys("all-reduce", "wait for Ray", "server");
    assertThat(worker.getObject("stages")).containsOnlyKeys("all-reduce");
    assertThat(head.getArray("checks")).containsExactly("all-reduce", "wait for Ray");
    assertThat(worker.getArray("rankContainers")).containsExactly("strixup-vllm", "strixup-ray");
    assertThat(worker.getString("cluster")).isEqualTo(head.getString("cluster"));
  }

  @Test
  void theRanksOnRayGetTheVariablesThatTheAllReduceTests() {
    VllmSettings settings = Choices.with(c -> c.env = Map.of("NCCL_PROTO", "LL128", "A", "$B"));
    Scenario<VllmSettings> scenario =
        cluster
            .pinned(new StartService(), settings, 2)
            .fact("ray.env", "{\"NCCL_PROTO\": \"Simple\", \"VLLM_ROCM_USE_AITER\": \"1\"}");
    scenario.converge();
    assertThat(stage(scenario.node(1), "all-reduce"))
        .contains("--env=NCCL_PROTO=LL128", "--env=VLLM_ROCM_USE_AITER=1");
    JsonObject job =
        Json.after(
                "--env=RAY_JOB_CONFIG_JSON_ENV_VAR=",
                String.join("\n", stage(scenario.node(0), "server")))
            .orElseThrow();
    assertThat(job.getObject("runtime_env").getObject("env_vars"))
        .containsEntry("NCCL_PROTO", "LL128")
        .containsEntry("VLLM_ROCM_USE_AITER", "1")
        .containsEntry("A", "$${STRIXUP_UNSET}B");
  }

  @Test
  void theServerIsToldOfTheVocabularyAndTheCache() {
    Scenario<VllmSettings> scenario =
        cluster
            .pinned(new StartService(), Choices.usual(), 2)
            .fact(0, FetchVocabulary.FOLDER, "/strixup/vocabulary")
            .fact(1, "model.cache", "/big: disk/hub");
    scenario.converge();
    assertThat(stage(scenario.node(0), "server"))
        .contains("--env=TIKTOKEN_ENCODINGS_BASE=/strixup/vocabulary");
    assertThat(stage(scenario.node(1), "all-reduce")).contains("--hub-cache=/big: disk/hub");
  }

  @Test
  void aChatThatFailsFailsTheProof() {
    chat = "\"chatFailure\": \"500: error downloading or loading vocab file\"";
    assertThat(reporting(SERVING).inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("lacks the vocabulary");
    chat = "\"chatFailure\": \"500: KeyError\"";
    assertThat(reporting(SERVING).inspect(0).toString()).contains("fails a chat", "not known");
  }

  @Test
  void nonsenseIsNoProofUnlessThatIsWaived() {
    text = "Lyon";
    assertThat(reporting(SERVING).inspect(0)).isInstanceOf(Finding.NeedsOperator.class);
    assertThat(reporting(SERVING).waive("answer").inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  @Test
  void nonsenseFromAWorkersDamagedCopyHasItCopiedFromTheHeadAgain() {
    text = "Lyon";
    workersCopyIsDamaged = true;
    Scenario<VllmSettings> scenario = reporting(SERVING);
    scenario
        .node(1)
        .on(
            "transfer.sh",
            command -> {
              workersCopyIsDamaged =
                  !command
                      .arguments()
                      .contains("192.168.100.1:" + FakeCluster.SNAPSHOT + "/model.safetensors");
              return Program.prints("");
            });

    scenario.converge();

    assertThat(scenario.applied())
        .singleElement()
        .asString()
        .contains("model.safetensors", "node2");
    assertThat(workersCopyIsDamaged).isFalse();
  }

  @Test
  void aModelThatCannotChatPassesWithANote() {
    chat = "\"chats\": false";
    assertThat(((Finding.Satisfied) reporting(SERVING).inspect(0)).notes())
        .anyMatch(note -> note.contains("only completes text"));
  }

  @Test
  void downStopsTheService() {
    Scenario<VllmSettings> scenario = cluster.pinned(new StartService(), Choices.usual(), 2);
    scenario.converge();
    scenario.remove(Removal.Depth.STOP);
    assertThat(scenario.node(1).state()).doesNotContainKey("started strixup-vllm");
  }

  @Test
  void theProofShowsTheTextAndTheSpeed() {
    Finding.Satisfied done = (Finding.Satisfied) reporting(SERVING).inspect(0);
    assertThat(done.tables().get(0).rows()).containsExactly(List.of("Paris. [2J", "80", "21.5"));
    assertThat(done.notes().toString()).contains("over RDMA");
    assertThat(done.warnings()).isEmpty();
  }

  @Test
  void rdmaThatTheLogDidNotShowIsNotClaimed() {
    Finding.Satisfied done =
        (Finding.Satisfied) reporting(SERVING.replace("true", "false")).inspect(0);
    assertThat(done.notes().toString()).doesNotContain("RDMA");
    assertThat(done.warnings()).singleElement().asString().contains("unproven");
  }

  @Test
  void aSlowLoadIsAwaitedHoweverLong() {
    String report =
        """
        {"phase": "loading", "seconds": 9000, "detail": "Shard 3/9"}
        """;
    assertThat(reporting(report).inspect(0)).isEqualTo(Finding.waiting("Loading: Shard 3/9"));
  }

  @Test
  void aServerThatCannotStartParksWithTheSupervisorsWords() {
    Scenario<VllmSettings> scenario =
        reporting(
            """
            {"phase": "backing-off", "failures": 1,
             "failure": {"node": "node2", "problem": "No room", "evidence": "log", "remedy": "Lower it"}}
            """);
    scenario.node(0).file(".config/systemd/user/strixup-vllm.service", "ln -sfn abc");
    assertThat(scenario.converge())
        .containsExactly(
            Finding.needsOperator(
                "No room (on node2)",
                "log\nThe weights on node1, node2 were checked, and match their checksums.",
                "Lower it"));
  }

  @Test
  void aServerThatLoadsAgainCarriesItsLastFailure() {
    Finding finding =
        reporting(
                """
                {"phase": "loading", "failures": 1, "failure": {"node": "node2", "problem": "No room"}}
                """)
            .inspect(0);
    assertThat(((Finding.Waiting) finding).lastFailure().orElseThrow().problem())
        .startsWith("No room");
  }

  @Test
  void aWorkerIsMissedOnlyOnceItHasHadTimeToJoin() {
    Scenario<VllmSettings> scenario =
        reporting("{\"phase\": \"waiting\", \"seconds\": 4000, \"detail\": \"for node2\"}");
    scenario.node(0).state().put("age strixup-vllm", "4000");
    assertThat(scenario.inspect(0)).isEqualTo(Finding.waiting("Waiting for node2"));
    scenario.node(1).state().put("age strixup-vllm", "200");
    assertThat(scenario.inspect(0).toString()).contains("have not found each other");
  }

  private static List<String> stage(FakeNode node, String name) {
    return Json.list(config(node).getObject("stages"), name, String.class);
  }

  private static JsonObject config(FakeNode node) {
    return Json.object(node.files().get(Choices.usual().names().unit().folder() + "/service.json"))
        .orElseThrow();
  }

  private Scenario<VllmSettings> reporting(String report) {
    String completion =
        """
        {"model": "org/model", "prompt": "p", "text": " %s.\\n\\u001b[2J", "makesSense": %s, %s}
        """
            .formatted(text, text.equals("Paris"), chat);
    return cluster
        .pinned(new ProveCompletion(), Choices.usual(), 2)
        .eachNode(
            node ->
                node.on("env", command -> Program.prints(SPEED))
                    .on(
                        "/usr/bin/python3",
                        command ->
                            Program.prints(
                                command.arguments().contains("complete") ? completion : report))
                    .on(
                        "python3",
                        command ->
                            command.input().contains("knownErrors")
                                ? new LocalNode(Path.of(".")).probe(command)
                                : Program.prints(checksums(node.index() == 1)))
                    .state()
                    .put("started strixup-vllm", "abc"));
  }

  /** A node has read the model's two files. */
  private String checksums(boolean worker) {
    return """
        {"files": [{"current": true, "sum": "%s"}, {"current": true, "sum": "%s"}]}
        """
        .formatted("1".repeat(40), (worker && workersCopyIsDamaged ? "0" : "2").repeat(64));
  }
}
