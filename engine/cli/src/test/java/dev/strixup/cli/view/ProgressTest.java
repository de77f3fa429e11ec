package dev.strixup.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLabels;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.trial.TrialStatus;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final PrintStream stream = new PrintStream(out, true, UTF_8);
  private final Progress progress =
      new Progress(
          new Terminal(
              InputStream.nullInputStream(),
              stream,
              stream,
              new Terminal.Screen(24, 120, false, true)),
          0);

  @Test
  void aSecondMeasurementIsNotTimedFromTheStartOfTheFirst() throws InterruptedException {
    shown(1, 0);
    Thread.sleep(20);
    assertThat(shown(1, 0.1)).contains("10%", " left");

    assertThat(shown(2, 0.25)).contains("25%").doesNotContain(" left");
  }

  private String shown(long since, double fraction) {
    out.reset();
    Status running =
        new Status(
            Status.State.RUNNING,
            0,
            0,
            "",
            1,
            0,
            0,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of());
    Awaited wait = new Awaited("a", "point", "measuring", fraction, 0, since, false);
    progress.show(
        new Run(
            "attic",
            RunLine.running(1, "id", "attic/1-upgrade", RunLabels.bare(RunKind.UPGRADE), 0),
            "id",
            TrialStatus.of(running),
            List.of(wait)));
    return out.toString(UTF_8);
  }
}
