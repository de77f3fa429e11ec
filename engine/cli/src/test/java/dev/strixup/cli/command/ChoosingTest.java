package dev.strixup.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.cli.relay.Bookmark;
import dev.strixup.cli.relay.CommandProcess;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.testkit.Program;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code init} and {@code models} with the real bundles, on fake machines that reach no hub. */
class ChoosingTest {
  private static final long GIB = 1L << 30;
  private static final String TWO = "node1.invalid node2.invalid";
  private static final String STARTER = "cyankiwi/Qwen3.5-122B-A10B-AWQ-4bit";
  private static final String TWO_NODE_MODEL = "cyankiwi/MiniMax-M2.7-AWQ-4bit";
  private static final String BEST = "unsloth/Qwen3.8-Flash-Next-GGUF:UD-Q4_K_XL";
  private static final Terminal.Screen TERMINAL = new Terminal.Screen(24, 80, true, false);

  private static final Path STATE =
      Failable.get(() -> Files.createTempDirectory("strixup-choosing"));
  private static final Home HOME =
      Home.of(Commands.ROOT.resolve("bundles/target"), Map.of("STRIXUP_HOME", STATE.toString()));

  /** Loading the bundles takes far longer than a command does. */
  private static final Bundles BUNDLES = new Bundles(HOME);

  @RegisterExtension final FakeCluster machines = new FakeCluster(3);
  @TempDir Path folder;

  private final AtomicInteger logins = new AtomicInteger();
  private long ram = 125 * GIB;

  /** As on a fresh machine, the GPU may use only half of the memory. */
  @BeforeEach
  void equip() throws IOException {
    Files.writeString(folder.resolve("ssh_config"), "Host *\n  User ops\n");
    for (int index = 0; index < 3; index++) {
      machines
          .machine(index)
          .node()
          .on("memory.sh", command -> Program.prints(ram + "\n" + ram / 2 + "\n0\n"))
          .on("ip", command -> Program.prints(""));
    }
  }

  @AfterAll
  static void unload() {
    BUNDLES.close();
    PrivateFiles.delete(STATE);
  }

  @Test
  void aScriptGetsAStarterAndTheOthersInComments() throws IOException {
    init(TWO).exits(0);

    assertThat(validated().at("/model")).isEqualTo(STARTER);
    assertThat(Files.readString(file()))
        .contains("#   " + TWO_NODE_MODEL + " (coding, 122.0 GiB)")
        .contains("rename this section to llama, best first:\n#   " + BEST)
        .containsOnlyOnce(STARTER);
  }

  @ParameterizedTest
  @CsvSource({
    "62, '', cyankiwi/Qwen3.6-35B-A3B-AWQ-4bit",
    "8, --with metrics, LiquidAI/LFM2.5-1.2B-Instruct",
    "125, --with llama, unsloth/Qwen3.6-35B-A3B-MTP-GGUF:UD-Q4_K_XL",
    "8, --with llama, LiquidAI/LFM2.5-1.2B-Instruct-GGUF:Q4_K_M"
  })
  void theStarterSuitsTheMemoryAndTheEngine(int gib, String options, String model) {
    ram = gib * GIB;
    init("node1.invalid " + options).exits(0);

    assertThat(validated().at("/model")).isEqualTo(model);
  }

  @Test
  void theCommentedSettingsAreValidOnceUncommented() throws IOException {
    init(TWO).exits(0);
    Files.writeString(folder.resolve("laptop.key"), "a-key-that-is-long-enough");
    String edited =
        Files.readString(file())
            .replaceAll("(?m)^  # ", "  ")
            .replaceAll("(?m)^# (gateway:| +(listen|keys|laptop):)", "$1");
    Files.writeString(file(), edited);

    assertThat(edited)
        .contains(
            "\n  listen: ", "\n  keys:", "\n  context: ", "\n  served-name: ", "\n  hf-token: ");
    assertThat(validated().at("/model")).isEqualTo(STARTER);
  }

  @ParameterizedTest
  @CsvSource({
    "'1\n', " + BEST,
    "'\n', " + STARTER,
    "'', " + STARTER,
    "'0\n99\nx\n3\n', " + TWO_NODE_MODEL
  })
  void aPersonChoosesByNumber(String typed, String model) {
    Commands.Result result = run(typed, TERMINAL, initArguments(TWO)).exits(0);

    assertThat(result.err()).contains("[1-13, default 5]");
    assertThat(result.out().split("# Omitted settings", 2)[0].lines())
        .anyMatch(line -> line.matches(" +1 +" + BEST + " +chat +103.7 GiB"))
        .allMatch(line -> line.length() <= 80);
    assertThat(validated().at("/model")).isEqualTo(model);
  }

  @ParameterizedTest
  @CsvSource({
    "openai/gpt-oss-120b, vllm",
    "https://huggingface.co/openai/gpt-oss-20b, vllm",
    "/srv/gguf/converted, vllm",
    "org/model-GGUF, llama",
    "org/model:Q8_0, llama",
    "hf.co/org/model:Q8_0, llama",
    "https://huggingface.co/org/model/blob/main/model-Q8_0.gguf, llama",
    "~/models/mine.gguf, llama"
  })
  void aNamedModelChoosesItsEngineAndNothingIsAsked(String model, String engine)
      throws IOException {
    Commands.Result result = run("", TERMINAL, initArguments(TWO, "--model", model)).exits(0);

    assertThat(result.err()).isEmpty();
    assertThat(Files.readAllLines(file()))
        .filteredOn(line -> line.matches("(vllm|llama):"))
        .containsExactly(engine + ":");
    validated();
  }

  static Stream<String> awkwardPaths() {
    return Stream.of(
        "/srv/a: b #c \"d\" 'e' \\ $1 {f}.gguf",
        "/srv/no\u00A0break\u2028line\u0085next\u200Bzero\uFFFF.gguf",
        "/srv/mod\u00E8le \uD83E\uDD99.gguf");
  }

  @ParameterizedTest
  @MethodSource("awkwardPaths")
  void anyTextIsReadBackAsItWasTyped(String model) {
    init(TWO, "--model", model, "--name", "null").exits(0);

    Commands.Result validated = validated();
    assertThat(validated.at("/model")).isEqualTo(model);
    assertThat(validated.at("/name")).isEqualTo("null");
  }

  static Stream<List<String>> refusals() {
    return Stream.of(
        List.of("cannot be a name", "--name", "my attic"),
        List.of("cannot be a name", "--name", "a\nnodes: []"),
        List.of("cannot be a name", "--name", ""),
        List.of("neither a model", "--model", ""),
        List.of("neither a model", "--model", "org/model\nwaive: [x]"),
        List.of("relative path", "--model", "./mine.gguf"),
        List.of("too long", "--model", "/" + "x".repeat(20_000)),
        List.of("needs 2 nodes", "--model", TWO_NODE_MODEL),
        List.of("needs the module llama", "--model", "org/model-GGUF", "--with", "vllm"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void whatValidateWouldRefuseIsRefusedBeforeAnyLogin(List<String> row) {
    Commands.Result result = init("node1.invalid", row.stream().skip(1).toArray(String[]::new));

    assertThat(result.exits(2).err()).contains(row.get(0)).doesNotContain("cluster.yaml");
    assertThat(file()).doesNotExist();
    assertThat(logins).hasValue(0);
  }

  @ParameterizedTest
  @CsvSource({
    "node1.invalid, node1.invalid",
    "ops@node1.invalid node2.invalid:2222, node1.invalid-and-node2.invalid-2222",
    "node1.invalid node2.invalid node3.invalid, node1.invalid-and-2-more",
    "node1.of.a.domain.whose.name.is.much.longer.than.most.invalid node2.invalid,"
        + " node1.of.a.domain.whose.name.is.much.longer.than.mos-and-1-more",
    TWO + " --name attic, attic"
  })
  void theNameIsNotThatOfOneNodeAmongSeveral(String words, String name) {
    init(words).exits(0);

    assertThat(validated().at("/name")).isEqualTo(name);
  }

  @Test
  void modelsListsWhatFitsForEveryEngineWithoutAHub() throws IOException {
    writeAFileWithoutAnEngine();
    Commands.Result listed =
        run("", Terminal.Screen.NONE, "models", "--json", "" + file()).exits(0);

    assertThat(rows(listed).map(ChoosingTest::inShort))
        .startsWith(BEST + " llama 1")
        .contains(TWO_NODE_MODEL + " vllm 2", STARTER + " vllm 1");
    assertThat(listed.json().get("models").findValuesAsText("model"))
        .contains("google/gemma-4-31B-it");

    ram = 62 * GIB;
    assertThat(
            rows(run("", Terminal.Screen.NONE, "models", "--json", "" + file()))
                .map(ChoosingTest::inShort))
        .contains(STARTER + " vllm 2", "ggml-org/gpt-oss-120b-GGUF:MXFP4 llama 2")
        .noneMatch(row -> row.startsWith(TWO_NODE_MODEL) || row.startsWith("openai/gpt-oss-120b"));
  }

  @Test
  void modelsFits80Columns() throws IOException {
    writeAFileWithoutAnEngine();

    assertThat(run("", TERMINAL, "models", "" + file()).exits(0).out().lines())
        .anyMatch(line -> line.matches(" +" + BEST + " +chat +103.7 GiB.*"))
        .anyMatch(line -> line.contains("Tokens/s: 57 batched [2]; Nodes: 2"))
        .anyMatch(line -> line.contains("[2] github.com/kyuz0/amd-strix-halo-vllm-toolboxes"))
        .allMatch(line -> line.length() <= 80);
  }

  @Test
  void everyListedModelIsDescribedAndIsTakenByItsOwnEngine() throws IOException {
    Commands.Result listed = run("", Terminal.Screen.NONE, "models", "--json").exits(0);
    List<String> recipes = listed.json().get("models").findValuesAsText("model");

    assertThat(rows(listed)).hasSizeBetween(8, 14);
    for (JsonNode row : rows(listed).toList()) {
      String model = row.get("model").asText();
      String engine = row.get("engine").asText();
      boolean generates = !row.get("purpose").asText().equals("embedding");
      assertThat(row.get("purpose").asText()).isIn("coding", "chat", "embedding");
      assertThat(row.get("weightBytes").asLong()).isPositive();
      assertThat(row.has("nodes")).isFalse();
      assertThat(row.at("/speed/tokensPerSecond").asDouble() > 0).isEqualTo(generates);
      assertThat(row.at("/speed/source").asText().startsWith("github.com/")).isEqualTo(generates);
      assertThat(recipes.contains(model)).isEqualTo(engine.equals("vllm"));

      init(TWO, "--model", model).exits(0);
      assertThat(Files.readString(file())).contains("\n" + engine + ":\n  model: " + model + "\n");
      Files.delete(file());
    }
  }

  private static Stream<JsonNode> rows(Commands.Result listed) {
    return listed.json().get("recommended").valueStream();
  }

  private static String inShort(JsonNode row) {
    return row.get("model").asText() + " " + row.get("engine").asText() + " " + row.get("nodes");
  }

  private void writeAFileWithoutAnEngine() throws IOException {
    Files.writeString(
        file(),
        "ssh: {config: ssh_config}\nnodes: [node1.invalid, node2.invalid]\nmodules: [host]\n");
  }

  private Path file() {
    return folder.resolve("cluster.yaml");
  }

  private Commands.Result validated() {
    return run("", Terminal.Screen.NONE, "validate", "--json", "" + file()).exits(0);
  }

  private Commands.Result init(String words, String... more) {
    return run("", Terminal.Screen.NONE, initArguments(words, more));
  }

  private String[] initArguments(String words, String... more) {
    String[] files = {"init", "-o", "" + file(), "-F", "" + folder.resolve("ssh_config")};
    return Stream.of(files, words.split(" "), more).flatMap(Arrays::stream).toArray(String[]::new);
  }

  private Commands.Result run(String typed, Terminal.Screen screen, String... arguments) {
    Home home =
        HOME.with(
            (endpoint, credentials, patience) -> {
              logins.incrementAndGet();
              return machines.machine(endpoint.host().charAt("node".length()) - '1').connect();
            });
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(typed.getBytes(UTF_8)),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            screen);
    int exitCode = Invocation.run(home, new WithoutEngine(folder), terminal, arguments);
    return new Commands.Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  private record WithoutEngine(Path folder) implements CommandProcess {
    @Override
    public Bundles bundles() {
      return BUNDLES;
    }

    @Override
    public void wakeEngine() {}

    @Override
    public <T> T ask(Function<Runs, T> request) {
      throw new AssertionError("Choosing a model must not start the engine");
    }

    @Override
    public void mark(Bookmark bookmark) {}
  }
}
