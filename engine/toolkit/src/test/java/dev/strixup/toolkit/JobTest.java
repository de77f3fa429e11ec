package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Steps are tested against the testkit's jobs, so those must behave as {@code job.sh} does. */
class JobTest {
  private static final Map<String, Job> JOBS =
      Map.of(
          "good", job("work", "done\n", 0),
          "bad", job("work", "broken\n", 3),
          "edited", job("work", "edited\n", 0),
          "other", job("other-work", "apart\n", 0),
          "bar", job("work", "10%\r20%\r", 0),
          "long", job("work", "x".repeat(9000) + "end", 0));

  @TempDir Path home;

  /** A node with jobs, and the events that a test can simulate on it. */
  private record Host(Shell shell, Runnable passTime, Runnable powerCut) {}

  static Stream<Arguments> cases() {
    return Stream.of(
        Arguments.of("", "good", "NOT_STARTED 0 "),
        Arguments.of("start good", "good", "RUNNING 0 "),
        Arguments.of("start good, wait", "good", "SUCCEEDED 0 done\n"),
        Arguments.of("start bad, wait", "bad", "FAILED 3 broken\n"),
        Arguments.of("start bad, wait, start bad", "bad", "RUNNING 0 "),
        Arguments.of("start good", "edited", "RUNNING 0 "),
        Arguments.of("start good, wait", "edited", "NOT_STARTED 0 "),
        Arguments.of("start good, start edited, wait", "good", "SUCCEEDED 0 done\n"),
        Arguments.of("start good, wait, start edited, wait", "good", "NOT_STARTED 0 "),
        Arguments.of("start good, cut, wait", "good", "NOT_STARTED 0 "),
        Arguments.of("start good, wait, cut", "good", "SUCCEEDED 0 done\n"),
        Arguments.of("start good, wait, start good, cut", "good", "NOT_STARTED 0 "),
        Arguments.of("discard good", "good", "NOT_STARTED 0 "),
        Arguments.of("start good, discard edited, wait", "good", "NOT_STARTED 0 "),
        Arguments.of("start good, wait, discard good", "good", "NOT_STARTED 0 "),
        Arguments.of("start good, start other, discard good, wait", "other", "SUCCEEDED 0 apart\n"),
        Arguments.of("start bar, wait", "bar", "SUCCEEDED 0 10%\n20%\n"),
        Arguments.of("start long, wait", "long", "SUCCEEDED 0 " + "x".repeat(8189) + "end"));
  }

  @ParameterizedTest(name = "after [{0}], the job {1}")
  @MethodSource("cases")
  void theScriptAndTheTestkitGiveTheSameState(String events, String asked, String expected)
      throws IOException {
    assertThat(stateAfter(events, asked, real())).as("job.sh").isEqualTo(expected);
    assertThat(stateAfter(events, asked, fake())).as("the testkit").isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "90000 / | Stopped        | the job was killed     | its journal may say",
        "90000 / | the OOM killer | by the OOM killer      | ran out of memory",
        "0 /var  | Stopped        | is mounted at /var     | A disk of the node is full"
      })
  void aJobThatIsGoneWithinItsBootHasFailedAndSaysWhy(
      String disk, String journal, String evidence, String remedy) throws IOException {
    Host host = real();
    program("df", "#!/bin/sh\necho Avail\necho " + disk + "\n");
    program("journalctl", "#!/bin/sh\necho " + journal + "\n");
    JOBS.get("good").start("Start").action().apply(host.shell());
    Files.writeString(home.resolve(".local/state/strixup/jobs/work/log"), "half-way\n");
    host.shell().run(Command.of("power-cut"));

    Job.State state = JOBS.get("good").state(host.shell());

    assertThat(state.phase()).isEqualTo(Job.Phase.FAILED);
    assertThat(state.log()).contains("half-way", evidence);
    assertThat(Causes.problem("It failed", state.tail()).remedy()).contains(remedy);
  }

  @Test
  void aJobThatSucceededIsBlamedForAMissingResultOnlyIfItHasJustEnded() throws IOException {
    Host host = real();
    stateAfter("start good, wait", "good", host);
    backdate("log");
    Problem cause = cause("good", host).orElseThrow();
    assertThat(cause.problem()).contains("its result is not there");
    assertThat(cause.evidence()).contains("done");

    backdate("exit");
    assertThat(cause("good", host)).isEmpty();
  }

  @Test
  void theLogOfAJobThatFailedIsQuoted() {
    Host host = fake();
    stateAfter("start bad, wait", "bad", host);
    assertThat(cause("bad", host).orElseThrow().evidence()).contains("broken");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "discard good     | false",
        "start good, wait | false",
        "start good, cut  | true",
        "start bad, wait  | true"
      })
  void aJobIsUnfinishedIfItWasCutShortOrFailed(String events, boolean expected) throws IOException {
    Host host = real();
    stateAfter(events, "edited", host);
    assertThat(JOBS.get("edited").isUnfinished(host.shell())).isEqualTo(expected);
  }

  /** Returns why the job must run again, after it has ended without leaving its result. */
  private static Optional<Problem> cause(String job, Host host) {
    return ((Finding.Drift) JOBS.get(job).pursue(host.shell(), "Work", Optional::empty)).cause();
  }

  private void backdate(String file) throws IOException {
    Path path = home.resolve(".local/state/strixup/jobs/work").resolve(file);
    Files.setLastModifiedTime(path, FileTime.fromMillis(0));
  }

  private static String stateAfter(String events, String asked, Host host) {
    for (String event : events.split(", ")) {
      String[] words = event.split(" ");
      switch (words[0]) {
        case "start" -> JOBS.get(words[1]).start("Start").action().apply(host.shell());
        case "discard" -> host.shell().run(JOBS.get(words[1]).discard());
        case "wait" -> host.passTime().run();
        case "cut" -> host.powerCut().run();
        default -> assertThat(event).isEmpty();
      }
    }
    Job.State state = JOBS.get(asked).state(host.shell());
    return state.phase() + " " + state.exitCode() + " " + state.log();
  }

  /** The program prints its input, and exits with its first argument. */
  private static Job job(String name, String text, int exitCode) {
    return new Job(
        name, Command.of("repeat", "" + exitCode, Digest.ofInputs(List.of(text))).withInput(text));
  }

  private static Host fake() {
    Step<NoSettings> none =
        new Step<>() {
          @Override
          public StepSpec<NoSettings> spec() {
            return StepSpec.of("no.step", NoSettings.class).build();
          }

          @Override
          public Finding inspect(Inspection<NoSettings> inspection) {
            return Finding.satisfied();
          }
        };
    Scenario<NoSettings> scenario = Scenario.of(none, new NoSettings(), 1);
    FakeNode node = scenario.node(0);
    node.on("repeat", it -> new Output(Integer.parseInt(it.arguments().get(1)), it.input(), ""));
    return new Host((Shell) scenario.inspection(0).node(), node::passTime, node::reboot);
  }

  private Host real() throws IOException {
    for (String name : List.of("systemd-run", "systemctl", "pass-time", "power-cut")) {
      program(name, Command.resource(JobTest.class, "systemd.sh"));
    }
    program("repeat", "#!/bin/sh\ncat\nexit \"$1\"\n");
    Shell shell = new UsersShell();
    assertThat(shell.run(Command.of("bash", "-c", "echo $EUID")))
        .as("root's jobs would lie outside the home")
        .isEqualTo("1000\n");
    return new Host(shell, () -> shell.run(Command.of("pass-time")), () -> cutPower(shell));
  }

  /** The test machine's boot id cannot change, so the jobs are given a fake one. */
  private void cutPower(Shell shell) {
    shell.run(Command.of("power-cut"));
    shell.run(Command.of("sed", "-i", "s/^/earlier-/", ".local/state/strixup/jobs/work/boot"));
  }

  private void program(String name, String text) throws IOException {
    Path file = Files.createDirectories(home.resolve("bin")).resolve(name);
    Files.setPosixFilePermissions(
        Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
  }

  /** Bash takes EUID from its environment, so the script stays in the home folder even for root. */
  private final class UsersShell extends LocalNode implements Shell {
    UsersShell() {
      super(JobTest.this.home);
    }

    @Override
    public Output probe(Command command) {
      return super.probe(
          Command.of("env", "EUID=1000", "PATH=" + home.resolve("bin") + ":/usr/bin:/bin")
              .with(command.executable())
              .withInput(command.input()));
    }

    @Override
    public Output attempt(Command command) {
      return probe(command);
    }

    @Override
    public Shell on(Node other) {
      return this;
    }
  }
}
