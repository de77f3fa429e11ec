package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code status}, {@code history}, {@code doctor}, {@code plan} and {@code bench --history}. */
class ReadingCommandsTest extends OnFakeNodes {

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void noneWritesOnTheNodesEvenIfACopyIsMissingAndTheServiceIsStopped() {
    desk.ok("bench");
    PrivateFiles.delete(worker.recordFile().getParent());
    stopService();

    assertNothingWritten(
        () -> {
          for (Computer computer : List.of(desk, laptop)) {
            Stream.of("status", "history", "history --file", "plan", "bench --history", "watch")
                .forEach(computer::ok);
            computer.run("doctor").exits(1);
          }
        });
  }

  @Test
  void statusSaysWhetherItServesAndWhetherTheFileDiffers() {
    Commands.Result status = desk.ok("status --json");
    assertThat(Stream.of("/serving", "/state", "/number", "/fileDiffers").map(status::at))
        .containsExactly("true", "done", "1", "false");

    stopService();
    status = desk.with("flags: fast").ok("status --json");
    assertThat(Stream.of("/serving", "/fileDiffers").map(status::at))
        .containsExactly("false", "true");
  }

  @Test
  void withNoNodeInReachTheStateFoldersCopyAnswers() {
    laptop.ok("status");
    laptop.online = false;

    assertThat(laptop.history()).containsExactly("1 apply done");
    laptop.loseStateFolder();
    assertThat(laptop.run("status").exits(1).err()).contains("could not be read from any node");
  }

  @Test
  void historyShowsWhatEachRunChangedAndItsFile(@TempDir Path folder) {
    desk.apply("model: large");

    assertThat(desk.ok("history").out())
        .contains("app.model: large")
        .doesNotContain("weights/large");
    worker.edit(node -> node.files().remove(FakeApp.SERVICE));
    desk.apply("model: large");
    assertThat(laptop.ok("history").out()).containsPattern("(?m)^ *3 .*  Write service$");
    assertThat(desk.ok("history --run 1").out()).contains("Write weights/small");
    for (Computer computer : List.of(desk, laptop)) {
      assertThat(computer.ok("history --run 2 --file").out()).contains("model: large");
      assertThat(computer.ok("history --run 1 --file").out()).doesNotContain("large");
    }
    desk.ok("history --run 2 --report " + folder.resolve("run.html"));
    assertThat(folder.resolve("run.html")).content().contains("Write weights/large");
    assertThat(desk.run("history --run 9").exits(2).err()).contains("There is no run 9");
  }

  @Test
  void onlyTheCommandsThatCompareTheFileWarnAboutItsSettings() {
    desk.ok("bench");
    laptop.with("unknown: 1");

    for (String line : List.of("history", "history --file", "bench --history")) {
      assertThat(laptop.ok(line).err()).as(line).isEmpty();
    }
    assertThat(laptop.ok("status").err()).contains("warning:", "unknown");
  }

  @Test
  void doctorJudgesWhatWasAppliedAndNamesTheNode() {
    laptop.with("flags: fast").ok("doctor");

    worker.edit(node -> node.files().remove(FakeApp.SERVICE));
    assertThat(laptop.run("doctor").exits(1).out()).contains("node2", "app.service");
    worker.unplug();
    assertThat(laptop.run("doctor").exits(1).out()).contains("Cannot reach node2");
  }
}
