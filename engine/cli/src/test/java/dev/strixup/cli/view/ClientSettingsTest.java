package dev.strixup.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.api.Command;
import dev.strixup.api.ModelServer;
import dev.strixup.runtime.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClientSettingsTest {
  private static final String ORIGIN = "http://127.0.0.1:8001";
  private static final String MODEL = "/my \"100%\" $HOME's `id` \\n {file:x} {{origin}} é😀";
  private static final String KEY = "k3y $%'";

  @TempDir Path folder;

  @Test
  void claudeCodeGetsEveryModelNoTimeoutAndACacheablePrompt() throws Exception {
    assertThat(pasted(settings("claude-code", true, 65_536), "claude", "env"))
        .contains(
            "ANTHROPIC_BASE_URL=" + ORIGIN,
            "ANTHROPIC_AUTH_TOKEN=" + KEY,
            "ANTHROPIC_MODEL=" + MODEL,
            "ANTHROPIC_DEFAULT_FABLE_MODEL=" + MODEL,
            "ANTHROPIC_DEFAULT_OPUS_MODEL=" + MODEL,
            "ANTHROPIC_DEFAULT_SONNET_MODEL=" + MODEL,
            "ANTHROPIC_DEFAULT_HAIKU_MODEL=" + MODEL,
            "CLAUDE_CODE_SUBAGENT_MODEL=" + MODEL,
            "CLAUDE_CODE_MAX_CONTEXT_TOKENS=65536",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS=16384",
            "CLAUDE_CODE_ATTRIBUTION_HEADER=0",
            "CLAUDE_CODE_MODEL_CAPABILITIES=-mid_conv_system",
            "ENABLE_TOOL_SEARCH=false",
            "API_TIMEOUT_MS=90000000",
            "API_FORCE_IDLE_TIMEOUT=0",
            "CLAUDE_ENABLE_BYTE_WATCHDOG=0",
            "CLAUDE_STREAM_IDLE_TIMEOUT_MS=90000000");
  }

  @Test
  void curlGetsTheKeyOnItsInputAndTheModelInItsBody() throws Exception {
    List<String> seen =
        pasted(settings("curl", true, 0), "curl", "cat; echo; printf '%s\\n' \"${@//$'\\n'/}\"");

    assertThat(seen.get(0)).isEqualTo("Authorization: Bearer " + KEY);
    assertThat(seen.subList(1, seen.size()))
        .contains(ORIGIN + "/v1/chat/completions")
        .noneMatch(argument -> argument.contains(KEY));
    assertThat(json(seen.get(seen.size() - 1)).get("model").asText()).isEqualTo(MODEL);
  }

  @Test
  void openWebUiGetsItsVariables() throws Exception {
    assertThat(pasted(settings("open-webui", true, 0), "open-webui", "env"))
        .contains(
            "OPENAI_API_BASE_URL=" + ORIGIN + "/v1",
            "OPENAI_API_KEY=" + KEY,
            "DEFAULT_MODELS=" + MODEL,
            "AIOHTTP_CLIENT_TIMEOUT=90000");
  }

  @Test
  void openCodeGetsJsonInWhichItExpandsOnlyTheKey() {
    String text = settings("opencode", true, 262_144);
    JsonNode provider = json(text).at("/provider/strixup");

    assertThat(text).doesNotContain("{file:");
    assertThat(json(text).get("model").asText()).isEqualTo("strixup/" + MODEL);
    assertThat(provider.at("/options/apiKey").asText()).isEqualTo("{env:STRIXUP_API_KEY}");
    assertThat(provider.get("models").get(MODEL).get("limit"))
        .hasToString("{\"context\":262144,\"output\":32000}");
  }

  @Test
  void codexGetsToml() throws Exception {
    String parse = "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.stdin.read())))";
    JsonNode toml = json(run(settings("codex", true, 4096), "python3", "-c", parse).get(0));

    assertThat(toml.get("model").asText()).isEqualTo(MODEL);
    assertThat(toml.get("model_context_window").asInt()).isEqualTo(4096);
    assertThat(toml.at("/model_providers/strixup/env_key").asText()).isEqualTo("STRIXUP_API_KEY");
  }

  @Test
  void aKeyThatIsNotNeededAndAnUnknownContextAreLeftOut() {
    assertThat(settings("codex", false, 0)).doesNotContain("env_key", "model_context_window");
    assertThat(settings("claude-code", false, 0)).doesNotContain("_TOKENS").endsWith("claude");
    assertThat(json(settings("opencode", false, 0)).toString()).doesNotContain("apiKey", "limit");
  }

  /** A misspelt placeholder would silently drop its line. */
  @Test
  void everyLineOfEveryTemplateCanBeFilled() {
    for (String name : ClientSettings.NAMES) {
      String template = Command.resource(ClientSettings.class, "clients/" + name + ".txt");
      assertThat(settings(name, true, 4096)).hasLineCount((int) template.lines().count() - 2);
    }
  }

  private static String settings(String client, boolean needsKey, int context) {
    ModelServer.Endpoint api =
        new ModelServer.Endpoint("127.0.0.1", 8000, MODEL, needsKey, List.of(), context, false);
    return ClientSettings.of(client, ORIGIN, api).settings();
  }

  private static JsonNode json(String text) {
    return Json.read(text, JsonNode.class);
  }

  /** Runs the settings in bash, with a function in place of the client's program. */
  private List<String> pasted(String settings, String program, String body) throws Exception {
    return run("%s() { %s; }\n%s\n".formatted(program, body, settings), "bash");
  }

  private List<String> run(String input, String... command) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectErrorStream(true);
    builder.environment().keySet().retainAll(List.of("PATH"));
    builder.environment().put("STRIXUP_API_KEY", KEY);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }
}
