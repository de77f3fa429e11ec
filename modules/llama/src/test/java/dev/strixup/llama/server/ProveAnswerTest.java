package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.Captures;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProveAnswerTest {
  private static final String ON_WORKER =
      "RPC0[192.168.100.2:29403] model buffer size = 108.07 MiB";
  private static final String ON_HEAD = "ROCm0 model buffer size = 148.56 MiB";
  private static final String EMBEDDINGS = "ROCm_Host model buffer size = 54.00 MiB";

  private List<String> placement = List.of(ON_WORKER, ON_HEAD, EMBEDDINGS);
  private List<String> overRdma = List.of("node2");
  private Map<String, Object> answer = completion("Paris");

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(this::scenario);
  }

  @Test
  void theProofShowsEachNodesShareAndWhatReachesIt() {
    Finding.Satisfied proof = (Finding.Satisfied) scenario().inspect(0);

    assertThat(proof.tables().get(1).rows())
        .containsExactly(List.of("node1", "149", ""), List.of("node2", "108", "RDMA"));
    assertThat(proof.warnings()).isEmpty();
  }

  @Test
  void tcpIsAWarningOnlyOnALinkWithRdma() {
    overRdma = List.of();

    assertThat(((Finding.Satisfied) scenario().inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("fell back to TCP for node2");
    assertThat(
            ((Finding.Satisfied) scenario().fact("network.transport", "ethernet").inspect(0))
                .warnings())
        .isEmpty();
  }

  @Test
  void aWrongAnswerAndANodeWithoutLayersAreNoProof() {
    answer = completion("Lyon");
    assertThat(problem()).contains("does not say that the capital of France is Paris");
    answer = completion("Paris");
    placement = List.of(ON_WORKER, EMBEDDINGS);
    assertThat(problem()).isEqualTo("No layer of the model is on node1");
    placement = List.of(ON_HEAD);
    assertThat(problem()).isEqualTo("No layer of the model is on node2");
    placement = List.of();
    assertThat(problem()).contains("does not say where the layers are");
  }

  @Test
  void theSupervisorsVerdictCountsAlsoUnderTheNameThatAnEarlierReleaseGivesIt() {
    answer = Map.of("prompt", "?", "text", "Lyon", "chats", true, "makesSense", true);
    assertThat(scenario().inspect(0)).isInstanceOf(Finding.Satisfied.class);
    answer = Map.of("prompt", "?", "text", "Paris", "chats", true, "right", true);
    assertThat(scenario().inspect(0)).isInstanceOf(Finding.Satisfied.class);
    answer = Map.of("prompt", "?", "text", "Lyon", "chats", true, "right", false, "answer", "Nice");
    assertThat(scenario().inspect(0))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("Lyon", "Nice");
  }

  @Test
  void onlyAWrongAnswerLeadsToTheWeights() {
    String unread = "{\"files\": [{\"current\": false}]}";
    placement = List.of();
    Scenario<LlamaSettings> sensible = scenario();
    answer = completion("Lyon");
    Scenario<LlamaSettings> babbling = scenario();
    Stream.of(sensible, babbling)
        .forEach(each -> each.node(0).on("python3", command -> Program.prints(unread)));

    assertThat(sensible.inspect(0)).isInstanceOf(Finding.NeedsOperator.class);
    assertThat(((Finding.Drift) babbling.inspect(0)).changes().get(0).summary())
        .isEqualTo("Compare the weights with their checksums");
  }

  @Test
  void anEmbeddingModelIsProvenByItsScores() {
    answer = scores("1e-05", "0.0002", true);
    Scenario<LlamaSettings> scenario = scenario();
    scenario
        .node(0)
        .file(
            Choices.usual().names().unit().folder() + "/service.json", "{\"task\": \"embedding\"}");

    Finding.Satisfied proof = (Finding.Satisfied) scenario.inspect(0);

    assertThat(proof.tables().get(0).rows())
        .containsExactly(List.of("far", "0.000"), List.of("near", "0.000"));
    assertThat(proof.notes()).anyMatch(note -> note.contains("/v1/embeddings"));
    answer = scores("nan", "0.8", false);
    assertThat(problem()).contains("above an unrelated text");
    answer = scores("0.8", "0.8", false);
    assertThat(problem()).contains("above an unrelated text");
  }

  @Test
  void aRealLogTellsTheWorkersApartByTheirAddresses() {
    Placement logged = Placement.of(Captures.read("llama-log/verbose-server.txt"));

    assertThat(logged.onWorker("127.0.0.1:38452")).isEqualTo(108.07);
    assertThat(logged.onWorker("127.0.0.1:38453")).isEqualTo(148.56);
    assertThat(logged.onHead(false)).isZero();
  }

  /** A head that loses a worker names no cause, so that the worker's own report is heard. */
  @ParameterizedTest
  @CsvSource({
    "no-mmap-server, The image's llama.cpp refuses an option",
    "down-server, The head cannot reach a worker on the fabric",
    "part2-server, 'The model''s file is damaged, or is not its first part'",
    "killed-server, none",
    "verbose-server, none",
    "good-rpc0, none"
  })
  void aRealLogGivesItsCauseAndAHealthyOneNone(String capture, String problem) {
    String log = Captures.read("llama-log/" + capture + ".txt");

    assertThat(
            LlamaService.knownErrors()
                .firstIn(new LocalNode(Path.of(".")), log)
                .map(Problem::problem)
                .orElse("none"))
        .isEqualTo(problem);
  }

  private static Map<String, Object> completion(String text) {
    return Map.of("prompt", "?", "text", text, "chats", true, "makesSense", text.equals("Paris"));
  }

  private static Map<String, Object> scores(String far, String near, boolean right) {
    return Map.of(
        "makesSense",
        right,
        "query",
        "?",
        "scores",
        List.of(Map.of("text", "far", "score", far), Map.of("text", "near", "score", near)));
  }

  private String problem() {
    return ((Finding.NeedsOperator) scenario().inspect(0)).problems().get(0).problem();
  }

  private Scenario<LlamaSettings> scenario() {
    String state =
        JsonWriter.string(Map.of("phase", "serving", "placement", placement, "overRdma", overRdma));
    String completion = JsonWriter.string(answer);
    return new FakeCluster()
        .pinned(new ProveAnswer(), Choices.usual(), 2)
        .eachNode(
            node ->
                node.on("env", command -> Program.prints("{}"))
                    .on(
                        "/usr/bin/python3",
                        command ->
                            Program.prints(
                                command.arguments().contains("complete") ? completion : state)));
  }
}
