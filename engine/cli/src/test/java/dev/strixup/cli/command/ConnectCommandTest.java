package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectCommandTest {
  @TempDir Path folder;

  @Test
  void anUnknownClientIsRefusedWithTheListBeforeTheFileIsRead() {
    Commands.Result result =
        new Commands(folder).run("connect", folder.resolve("missing.yaml"), "--for", "claude");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err())
        .contains("\"claude\"", "curl, openai, claude-code, codex, opencode, open-webui")
        .doesNotContain("missing.yaml");
  }

  @Test
  void theShellCompletesTheClientsNames() {
    assertThat(new Commands(folder).run("completion").out())
        .containsPattern("curl\\W+openai\\W+claude-code\\W+codex\\W+opencode\\W+open-webui");
  }
}
