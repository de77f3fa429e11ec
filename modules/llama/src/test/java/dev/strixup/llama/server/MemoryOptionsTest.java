package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.llama.Choices;
import dev.strixup.llama.model.Allowance;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.testkit.LocalNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemoryOptionsTest {
  private static final Model HYBRID =
      new Model(
          "org/model",
          "c",
          List.of(new ModelFile("m.gguf", 1, "-")),
          new JsonObject(Map.of("block_count", 36, "ssm.state_size", 128, "ssm.inner_size", 4096)));

  @Test
  void theSharesAndTheCheckpointsArePassedIfTheImageOffersThem() {
    assertThat(command(ServeCommand.OPTIONAL))
        .contains("--tensor-split 31,17", "--ctx-checkpoints 14");
    assertThat(command(List.of())).doesNotContain("--tensor-split", "--ctx-checkpoints");
  }

  @Test
  void theUsersOwnFlagsWin() {
    assertThat(command(ServeCommand.OPTIONAL, "-ts", "1,1", "--swa-checkpoints", "4"))
        .doesNotContain("--tensor-split", "--ctx-checkpoints");
  }

  private static String command(List<String> offered, String... flags) {
    return String.join(
        " ",
        new ServeCommand(
                Choices.with(c -> c.flags = List.of(flags)),
                HYBRID,
                NamedFiles.on(new LocalNode(Path.of("unused")), List.of(flags), ""),
                List.of("192.168.100.2"),
                true,
                offered,
                "31,17",
                Allowance.NONE)
            .server());
  }
}
