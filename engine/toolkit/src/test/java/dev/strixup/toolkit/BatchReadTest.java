package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.StepFailure;
import dev.strixup.testkit.LocalNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real script on a temporary folder. */
class BatchReadTest {
  @TempDir Path home;

  @Test
  void filesFoldersAndLinksAreFoundByPattern() throws IOException {
    Files.createDirectories(home.resolve("drivers/ice"));
    Files.createDirectories(home.resolve("net/eth 0"));
    Files.createSymbolicLink(home.resolve("net/eth 0/driver"), Path.of("../../drivers/ice"));
    Files.writeString(home.resolve("net/eth 0/mtu"), "9000\n");

    BatchRead batch =
        BatchRead.of(node(), List.of("net/*/driver", "net/*/mtu", "net/*", "absent", "no/*"));

    assertThat(batch.paths("net/*")).containsExactly("net/eth 0");
    assertThat(batch.text("net/eth 0/driver")).isEqualTo("ice");
    assertThat(batch.number("net/eth 0/mtu")).hasValue(9000);
    assertThat(batch.file("absent")).isEmpty();
  }

  @Test
  void eachCommandKeepsItsOwnStreamsAndExitCode() {
    Command words = Command.of("printf", "%s|", "a b", "$(id)", "*", "");
    Command failing = Command.of("cat", "absent");
    Command unknown = Command.of("no-such-program");

    BatchRead batch = BatchRead.of(node(), List.of(), failing, words, unknown);

    assertThat(batch.output(words)).isEqualTo(new Output(0, "a b|$(id)|*||", ""));
    assertThat(batch.output(failing).stderr()).contains("absent");
    assertThat(batch.output(unknown).exitCode()).isEqualTo(127);
    assertThatThrownBy(() -> batch.read(failing)).hasMessage("cat failed with exit code 1");
  }

  @Test
  void aFileCannotPassForAnotherByHoldingTheSeparators() throws IOException {
    Files.writeString(home.resolve("odd"), "a\035other\037b\036c");

    BatchRead batch = BatchRead.of(node(), List.of("odd"));

    assertThat(batch.text("odd")).isEqualTo("aotherbc");
    assertThat(batch.file("other")).isEmpty();
  }

  @Test
  void aBatchReadThatTimesOutNamesTheCommandThatHung() {
    Node hanging =
        new LocalNode(home) {
          @Override
          public Output probe(Command command) {
            return new Output(124, "\036ok\0360\036", "\036");
          }
        };

    assertThatThrownBy(
            () -> BatchRead.of(hanging, List.of(), Command.of("id"), Command.of("nmcli")))
        .isInstanceOfSatisfying(
            StepFailure.class,
            failure -> assertThat(failure.problem().evidence()).contains("$ nmcli"));
  }

  private Node node() {
    return new LocalNode(home);
  }
}
