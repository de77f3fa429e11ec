package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Finding;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Problem;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.Gguf;
import dev.strixup.llama.LlamaSubject;
import dev.strixup.llama.model.CheckModel;
import dev.strixup.llama.model.PreflightModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.llama.weights.DownloadWeights;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeculationTest {
  private static final String SMALL =
      "block_count=8 context_length=99999 embedding_length=1024 attention.head_count=8";

  private final FakeCluster cluster = new FakeCluster();

  SpeculationTest() {
    cluster.files.put("small-Q8_0.gguf", 2);
    cluster.headers.put("small-Q8_0.gguf", Gguf.header(SMALL));
  }

  @TestFactory
  Stream<DynamicTest> theStepsKeepTheContractWithADraft() {
    return Stream.concat(
        StepContract.of(() -> cluster.scenario(new CheckModel(), drafted("Q8_0"), 1)),
        Stream.of(new DownloadWeights(), new StartService())
            .flatMap(step -> StepContract.of(() -> cluster.checked(step, drafted("Q8_0"), 1))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mtp       |    | --spec-type draft-mtp --host
          mtp       | 2  | --spec-type draft-mtp --spec-draft-n-max 2 --host
          mtp+ngram | 9  | --spec-type draft-mtp,ngram-mod --spec-draft-n-max 9 --host
          ngram     |    | --spec-type ngram-mod --host
          ngram     | 16 | --spec-type ngram-mod --spec-ngram-mod-n-max 16 --spec-ngram-mod-n-min 12 --host
          """)
  void eachKindHasItsOptions(String kind, Integer tokens, String options) {
    cluster.header = Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=1");
    LlamaSettings settings =
        Choices.with(
            c -> {
              c.speculation = kind;
              c.draftTokens = Optional.ofNullable(tokens);
            });

    assertThat(cluster.command(settings, 1)).contains(options);
  }

  @Test
  void aDraftAloneTurnsSpeculationOnAndAnotherKindLeavesItOut() {
    assertThat(cluster.command(drafted("Q8_0"), 1))
        .containsPattern(
            "--spec-type draft-simple --spec-draft-model \\S+/snapshots/c+/small-Q8_0.gguf --spec-draft-ngl 9999");
    assertThat(cluster.command(drafted("Q8_0", c -> c.speculation = "off"), 1))
        .doesNotContain("--spec");
    assertThat(cluster.command(drafted("Q8_0", c -> c.speculation = "ngram"), 1))
        .doesNotContain("small");
  }

  @Test
  void aHeadInAFileOfItsOwnIsADraftOfThatKindUnlessAFlagSaysOtherwise() {
    cluster.files.put("MTP/mtp-model-Q5_0.gguf", 1);
    cluster.headers.put(
        "mtp-model-Q5_0.gguf", Gguf.header(FakeCluster.SHAPE + " nextn_predict_layers=1"));

    assertThat(cluster.command(drafted("Q5_0"), 1))
        .contains("--spec-type draft-mtp ", "/MTP/mtp-model-Q5_0.gguf");
    assertThat(
            cluster.command(drafted("Q5_0", c -> c.flags = List.of("--spec-type draft-dspark")), 1))
        .containsOnlyOnce("--spec-type")
        .contains("/MTP/mtp-model-Q5_0.gguf");
  }

  @Test
  void aDraftThatIsAFileOnTheHeadIsMountedAndMustNotChangeBeforeARepair() {
    LlamaSettings settings = Choices.with(c -> c.draft = Optional.of("/srv/small-Q8_0.gguf"));
    cluster.onEveryNode.put("/srv/small-Q8_0.gguf", "5000");
    assertThat(cluster.command(settings, 1))
        .contains("/srv/small-Q8_0.gguf", "--spec-draft-model /draft/small-Q8_0.gguf");

    Scenario<LlamaSettings> scenario = cluster.checked(new StartService(), settings, 1);
    scenario.converge();
    scenario.node(0).file("/srv/small-Q8_0.gguf", "6000");

    assertThat(((Finding.Satisfied) scenario.repairing().inspect(0)).warnings())
        .extracting(Problem::problem)
        .containsExactly("A change to the draft in /srv is not applied yet");
  }

  @Test
  void theDraftIsDownloadedAfterTheModelPinnedAndKeptByPrune() {
    Scenario<LlamaSettings> scenario = cluster.checked(new DownloadWeights(), drafted("Q8_0"), 1);
    scenario.converge();
    LlamaSubject subject = new LlamaSubject();

    assertThat(scenario.node(0).files().keySet())
        .anyMatch(path -> path.endsWith("c/small-Q8_0.gguf"));
    assertThat(subject.versions(scenario.inspection(0)))
        .containsEntry("draft " + FakeCluster.REPOSITORY, "c".repeat(40));
    assertThat(subject.storage(scenario.inspection(0)).orElseThrow().needs())
        .filteredOn(need -> need.contains("/snapshots/"))
        .map(need -> need.substring(need.lastIndexOf('/') + 1))
        .containsExactlyInAnyOrder("model-Q4_K_M.gguf", "mmproj-F16.gguf", "small-Q8_0.gguf");
  }

  @Test
  void theModelsOwnFileAsItsDraftTakesMemoryTwiceAndDiskOnce() {
    cluster.freeBytes = 70 * Space.GIB;

    assertThat(cluster.command(drafted("Q4_K_M"), 2)).contains("--rpc");
    assertThat(problems(drafted("Q4_K_M")))
        .containsExactly("The model is too large for the memory of 1 node(s)");
  }

  @Test
  void theDraftCountsOnTheDiskAndInPlacement() {
    assertThat(bytes(drafted("Q8_0")) - bytes(Choices.usual())).isEqualTo(3 * Space.GIB);

    cluster.freeBytes = 63 * Space.GIB;
    assertThat(problems(Choices.usual())).isEmpty();
    assertThat(problems(drafted("Q8_0"))).singleElement().asString().contains("too full");
  }

  @Test
  void aRecurrentModelKeepsItsStatesForEachDraftedToken() {
    cluster.header =
        Gguf.header(
            FakeCluster.SHAPE
                + " nextn_predict_layers=1 full_attention_interval=4 ssm.state_size=128 ssm.inner_size=4096");
    long head = 128L << 20;
    long states = 24 * 4 * (2L << 20);

    assertThat(bytes(Choices.with(c -> c.speculation = "mtp")) - bytes(Choices.usual()))
        .isEqualTo(head + 3 * states);
  }

  @Test
  void thePreflightRefusesWhatCannotSpeculate() {
    assertThat(problems(Choices.with(c -> c.speculation = "mtp")))
        .containsExactly(
            "org/model-GGUF:Q4_K_M has no MTP head, which llama.speculation: mtp needs");
    assertThat(problems(drafted("Q3_K")))
        .containsExactly("org/model-GGUF has no quantisation called Q3_K");
    assertThat(problems(drafted("Q8_0", c -> c.flags = List.of("--reranking"))))
        .singleElement()
        .asString()
        .contains("does not generate text");

    // Its list of tokens goes on beyond what is read of the file.
    cluster.headers.put("small-Q8_0.gguf", Gguf.header(SMALL, 50_000));
    assertThat(problems(drafted("Q8_0")))
        .containsExactly("The draft has another vocabulary than the model");
  }

  @Test
  void newSpeculationIsRehearsedBesideTheRunningServer() {
    Scenario<LlamaSettings> old = cluster.checked(new StartService(), Choices.usual(), 1);
    old.converge();
    String config =
        old.node(0).files().get(Choices.usual().names().unit().folder() + "/service.json");

    for (LlamaSettings wanted :
        List.of(drafted("Q8_0"), Choices.with(c -> c.speculation = "ngram"))) {
      Scenario<LlamaSettings> scenario = cluster.checked(new Rehearse(), wanted, 1);
      scenario.node(0).on("running.sh", command -> Program.prints("{\"config\":" + config + "}"));
      assertThat(scenario.inspect(0)).isInstanceOf(Finding.Drift.class);
      assertThat(new Rehearse().rehearsal(scenario.inspection(0)).question())
          .contains("--spec-type");
    }
  }

  @Test
  void aDraftInTheModelsRepositoryFollowsItsRevision() {
    assertThat(drafted("Q8_0", c -> c.revision = "v2").draftRevision()).contains("v2");
    assertThat(
            drafted(
                    "Q8_0",
                    c -> {
                      c.revision = "v2";
                      c.draftRevision = Optional.of("main");
                    })
                .draftRevision())
        .contains("main");
    assertThat(
            Choices.with(
                    c -> {
                      c.revision = "v2";
                      c.draft = Optional.of("org/other:Q8_0");
                    })
                .draftRevision())
        .contains("main");
    LlamaSettings pasted =
        Choices.with(
            c -> c.draft = Optional.of("https://huggingface.co/org/other/blob/v3/x-Q8_0.gguf"));
    assertThat(List.of(pasted.draft(), pasted.draftRevision()))
        .containsExactly(Optional.of("org/other:x-Q8_0"), Optional.of("v3"));
  }

  @Test
  void aWrongOrContradictorySettingIsRefusedUnderItsOwnKey() {
    refused("speculation", c -> c.speculation = "eagle");
    refused("speculation", c -> c.speculation = "draft");
    refused("draft", c -> c.draft = Optional.of("small.gguf"));
    refused(
        "draft-revision",
        c -> {
          c.draft = Optional.of("org/other");
          c.draftRevision = Optional.of("a b");
        });
    refused("draft-tokens", c -> c.draftTokens = Optional.of(0));
    refused("defaults", c -> c.defaults = Optional.of(99));
    refused(
        "flags",
        c -> {
          c.speculation = "off";
          c.flags = List.of("--spec-type", "ngram-mod");
        });
    refused(
        "flags",
        c -> {
          c.draft = Optional.of("org/other");
          c.flags = List.of("-md", "/srv/a.gguf");
        });
    refused(
        "flags",
        c -> {
          c.draftTokens = Optional.of(2);
          c.flags = List.of("--spec-draft-n-max", "4");
        });
  }

  private static void refused(String key, Consumer<Choices> edit) {
    assertThatThrownBy(() -> Choices.with(edit))
        .isInstanceOfSatisfying(
            InvalidSetting.class, refusal -> assertThat(refusal.key()).isEqualTo(key));
  }

  private long bytes(LlamaSettings settings) {
    return new LlamaSubject()
        .bytesPerNode(cluster.scenario(new CheckModel(), settings, 1).inspection(0))
        .applyAsLong(1);
  }

  private List<String> problems(LlamaSettings settings) {
    return cluster.scenario(new PreflightModel(), settings, 1).inspect(0)
            instanceof Finding.NeedsOperator failed
        ? failed.problems().stream().map(Problem::problem).toList()
        : List.of();
  }

  private static LlamaSettings drafted(String quantisation) {
    return drafted(quantisation, c -> {});
  }

  private static LlamaSettings drafted(String quantisation, Consumer<Choices> edit) {
    return Choices.with(
        edit.andThen(c -> c.draft = Optional.of(FakeCluster.REPOSITORY + ":" + quantisation)));
  }
}
