package dev.strixup.llama.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.strixup.api.InvalidSetting;
import dev.strixup.llama.Choices;
import dev.strixup.llama.FakeCluster;
import dev.strixup.llama.LlamaSubject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LlamaSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "--host 0.0.0.0, set listen: 0.0.0.0",
    "--port=8080, set port: 8080",
    "--api_key=secret, set gateway.keys",
    "--jinja --api-key secret, set gateway.keys",
    "-ngl 20, every layer on a GPU",
    "--ctx-size many, set context",
    "-c 1024 -c 2048, keep only one",
    "-hf other/model, set model: other/model",
    "-t 8 -t -1, threads is set already",
    "-mu https://me:secret@host.test/a.gguf?token=secret, set model: VALUE"
  })
  void aFlagThatContradictsASettingIsRefusedWithTheLineToWrite(String flag, String advice) {
    InvalidSetting refusal = refusal(c -> c.flags = List.of(flag));

    assertThat(refusal.getMessage() + refusal.suggestion())
        .contains(advice)
        .doesNotContain("secret");
  }

  @Test
  void everyFlagOfAReadmeBecomesASettingOrAWordOrIsNamedAsImplied() {
    String line =
        "llama-server -hf hf.co/org/model-GGUF:Q4_K_M --jinja -ngl 99 -c=8192 -t 4 --temp=0.6"
            + " --host 127.0.0.1 -fa --no-mmap --seed -1";

    LlamaSettings settings = Choices.with(c -> c.flags = List.of(line));

    assertThat(settings.context()).contains(8192);
    assertThat(settings.threads()).contains(4);
    assertThat(Flags.passed(settings.flags()))
        .containsExactly("--jinja", "--temp", "0.6", "--seed", "-1");
    assertThat(Flags.implied(settings.flags())).hasToString("[-ngl 99, -fa, --no-mmap]");
  }

  @Test
  void allRefusedFlagsAreNamedAtOnce() {
    assertThat(refusal(c -> c.flags = List.of("--host 0.0.0.0 --port 8080 --rpc a:1")))
        .hasMessage("--host, --port, --rpc cannot be passed as flags");
  }

  @ParameterizedTest
  @CsvSource({
    "hf.co/o/m:Q8_0, o/m:Q8_0, main",
    "hf://o/m:Q8_0, o/m:Q8_0, main",
    "huggingface://o/m/m-Q8_0.gguf, o/m:m-Q8_0, main",
    "https://huggingface.co/o/m/, o/m, main",
    "HTTPS://www.HuggingFace.co/o/m?local-app=llama.cpp#usage, o/m, main",
    "https://huggingface.co/o/m?show_file_info=Q8%2Fm-00001-of-00002.gguf, o/m:Q8/m, main",
    "https://huggingface.co/o/m/tree/main, o/m, main",
    "https://huggingface.co/o/m/tree/v2/UD-Q4_K_XL, o/m:UD-Q4_K_XL, v2",
    "https://huggingface.co/o/m/blob/refs%2Fpr%2F1/m%20a+b.gguf, o/m:m a+b, refs/pr/1",
    "https://hf.co/o/m/resolve/main/Q8/m-00002-of-00002.gguf?download=true, o/m:Q8/m, main",
    "http://hub.test/o/m/blob/main/m-F16.gguf, o/m:m-F16, main",
    "https://huggingface.co/o/m.git, o/m, main",
    "hf://o/m@v2/m-F16.gguf, o/m:m-F16, v2",
    "o/m:m-F16.gguf, o/m:m-F16, main",
    "~/.ollama/models/blobs/sha256-0a, ~/.ollama/models/blobs/sha256-0a, main"
  })
  void aModelMayBeNamedAsPeopleNameIt(String typed, String model, String revision) {
    LlamaSettings settings = Choices.with(c -> c.model = typed);

    assertThat(List.of(settings.model(), settings.revision())).containsExactly(model, revision);
  }

  @Test
  void anAddressOnAnotherHostNeverChoosesTheHubThatGetsTheToken() {
    assertThat(refusal(c -> c.model = "https://huggingface.co.test/o/m").suggestion())
        .contains("hub: https://huggingface.co.test");
    assertThat(refusal(c -> c.model = "https://me:secret@huggingface.co/o/m"))
        .hasMessageNotContaining("secret");
  }

  @Test
  void valuesAreNotTakenForOptions() {
    List<String> flags = List.of("--seed", "-1", "--chat-template-kwargs", "{\"a\": \"b=c\"}");

    assertThat(Flags.options(Choices.with(c -> c.flags = flags).flags()))
        .containsExactly("--seed", "--chat-template-kwargs");
  }

  @Test
  void eachBadValueIsRefusedAtItsKey() {
    assertThat(refusal(c -> c.model = "model.gguf").key()).isEqualTo("model");
    assertThat(refusal(c -> c.model = "/srv/folder/").key()).isEqualTo("model");
    assertThat(refusal(c -> c.nodes = Optional.of("0")).key()).isEqualTo("nodes");
    assertThat(refusal(c -> c.projector = "yes").key()).isEqualTo("projector");
    assertThat(refusal(c -> c.secretEnv = Map.of("LLAMA_API_KEY", FakeCluster.SECRET)).key())
        .isEqualTo("secret-env");
    assertThat(refusal(c -> c.env = Map.of("LLAMA_ARG_HOST", "0.0.0.0")).key()).isEqualTo("env");
    assertThat(refusal(c -> c.nodes = Optional.of("3")).getMessage()).contains("the cluster has 2");
  }

  private static InvalidSetting refusal(Consumer<Choices> edit) {
    return assertThrows(
        InvalidSetting.class,
        () -> new LlamaSubject().validate(Choices.with(edit), List.of("a", "b")));
  }

  @Test
  void aServedNameIsOneWordThatIsNoOption() {
    for (String name : List.of("", "--host", "a,b", "a b")) {
      assertThat(refusal(c -> c.servedName = Optional.of(name)).key()).isEqualTo("served-name");
    }
  }
}
