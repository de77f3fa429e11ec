package dev.strixup.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Tests of the commands that need neither a node nor an engine. */
class CommandsTest {
  private static final String FILE =
      "name: attic\nssh: {config: config}\nnodes: [alias, 'me@b.invalid:7']\nvllm: {model: org/model}\n";

  @TempDir Path folder;
  private Commands strixup;

  @BeforeEach
  void prepare() throws IOException {
    strixup = new Commands(folder);
    Files.writeString(
        folder.resolve("config"), "Host alias\n  HostName a.invalid\n  User ops\n  Port 2222\n");
  }

  @Test
  void validateReportsTheNodesAsSshResolvesThem() throws IOException {
    JsonNode report = strixup.run("validate", strixup.file(FILE), "--json").json();
    assertThat(report.get("name").asText() + " " + report.get("model").asText())
        .isEqualTo("attic org/model");
    assertThat(report.get("nodes").toString().replace('"', '\''))
        .isEqualTo(
            "[{'name':'alias','host':'a.invalid','user':'ops','port':2222},{'name':'b.invalid','host':'b.invalid','user':'me','port':7}]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"validate", "plan", "apply", "doctor", "down", "logs", "models", "connect"})
  void aBadFileEndsACommandWithItsLineAndStartsNoEngine(String command) throws IOException {
    Path file = strixup.file(FILE.replace("model:", "modle:"));
    Commands.Result result = strixup.run(command, file, "--json");
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err())
        .contains(file + ":4: unknown key \"modle\"", "Did you mean \"model\"?");
    assertThat(result.json().get("errors")).hasSize(1);
    assertThat(strixup.run("engine", "status", "--json").json().get("address").isNull()).isTrue();
  }

  @Test
  void aMissingSecretIsNamedBeforeAnyNodeIsDialled() throws IOException {
    Commands.Result result =
        strixup.run(
            "apply", strixup.file(FILE.replace("org/model", "org/model, hf-token: {env: UNSET}")));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("UNSET is not set");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "aply",
        "apply --yess",
        "bundles",
        "engine strat",
        "init",
        "validate a b",
        "connect --port 65536",
        "status --follow --wait",
        "logs --all --node a"
      })
  void badUsageExitsWithTwoAndPointsToTheHelp(String line) {
    Commands.Result result = strixup.run((Object[]) line.split(" "));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--help").doesNotContain("Exception");
    assertThat(result.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "stop,down",
    "reboot,restart --reboot",
    "update,upgrade",
    "top,status --follow",
    "Shutdown,down --power-off",
    "aply,apply",
    "stauts,status",
    "benchmark,bench",
    "log,logs"
  })
  void anotherToolsWordOrASlipSuggestsTheCommand(String typed, String meant) {
    assertThat(strixup.run(typed, "cluster.yaml", "--yes").err())
        .contains("Did you mean `strixup " + meant + "`?");
  }

  @Test
  void aWordLikeNoCommandSuggestsNone() {

    assertThat(strixup.run("banana").err())
        .contains("no command \"banana\"")
        .doesNotContain("Did you mean");
  }

  @Test
  void initNeverOverwritesAFile() throws IOException {
    Path file = strixup.file("mine");
    assertThat(strixup.run("init", "--output", file, "a.invalid").exitCode()).isEqualTo(2);
    assertThat(file).hasContent("mine");
  }

  @Test
  void everyCommandHasHelpWithAnExampleAndIsInTheManual() throws IOException {
    String manual = Files.readString(Commands.ROOT.resolve("docs/commands.md"));
    Deque<CommandLine> left = new ArrayDeque<>(RootCommand.tree().getSubcommands().values());
    while (!left.isEmpty()) {
      CommandLine command = left.pop();
      left.addAll(command.getSubcommands().values());
      String name = command.getCommandSpec().qualifiedName();
      assertThat(
              strixup
                  .run((Object[]) (name.substring("strixup ".length()) + " --help").split(" "))
                  .out())
          .contains("Example", name);
      assertThat(manual).containsPattern("[` ]" + command.getCommandName() + "[` ]");
    }
  }

  @Test
  void theHelpGroupsCommandsByTaskAndNamesTheServices() {
    assertThat(strixup.run("--help").out())
        .containsSubsequence(
            "Set up a cluster:", " apply ", "Use it:", " status ", "is wrong:", " doctor ");
    assertThat(strixup.run("logs", "--help").out())
        .containsPattern("Services.* llama,.* ray, vllm")
        .doesNotContain("network");
  }

  @Test
  void theSchemaHasModelsAndThenNeedsNoModelAtTheTop() {
    Commands.Result schema = strixup.run("schema");

    assertThat(schema.json().at("/properties/models/additionalProperties/properties").fieldNames())
        .toIterable()
        .contains("replicas", "memory-gib", "llama", "vllm", "toolbox")
        .doesNotContain("ray", "gateway");
    assertThat(schema.json().at("/properties/llama").has("required")).isFalse();
    assertThat(schema.at("/if/required/0")).isEqualTo("models");
    assertThat(schema.at("/else/properties/llama/required/0")).isEqualTo("model");
  }

  @Test
  void theSchemaAndTheSettingsPageAreCurrent() {
    assertThat(Commands.ROOT.resolve("docs/settings.md"))
        .as("./strixup schema --markdown > docs/settings.md")
        .content(UTF_8)
        .isEqualTo(strixup.run("schema", "--markdown").out());
    assertThat(Commands.ROOT.resolve("docs/cluster.schema.json"))
        .as("./strixup schema > docs/cluster.schema.json")
        .content(UTF_8)
        .isEqualTo(strixup.run("schema").out());
  }

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/cluster-file.md"})
  void theManualsClusterFilesAreValid(String page) throws IOException {
    Matcher example =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(Files.readString(Commands.ROOT.resolve(page)));
    assertThat(example.find()).isTrue();
    Files.createFile(folder.resolve("ssh_config"));
    assertThat(strixup.run("validate", strixup.file(example.group(1))).err()).isEmpty();
  }

  @Test
  void aSmallFileOfManyValuesAndAnImageOfManyPartsAreBadInput() throws IOException {
    String flood = FILE + "x-a: [\n" + ("?,".repeat(8000) + "\n").repeat(65) + "a]\n";
    String image = FILE + "toolbox: {image: " + "a/".repeat(8000) + "a}\n";

    Commands.Result values = strixup.run("validate", strixup.file(flood));
    Commands.Result parts = strixup.run("validate", strixup.file(image));

    assertThat(List.of(values.exitCode(), parts.exitCode())).containsExactly(2, 2);
    assertThat(values.err()).contains("the file has more than");
    assertThat(parts.err()).contains("image");
  }

  @ParameterizedTest
  @ValueSource(strings = {"llama: {model: a/b}", "vllm: {model: a/b}"})
  void anEngineAndTheMetricsCannotShareAPort(String engine) throws IOException {
    Path file = strixup.file("nodes: [a.invalid]\n" + engine + "\nmetrics: {port: 8000}\n");

    assertThat(strixup.run("validate", file).err()).contains("port 8000 is wanted twice");
  }
}
