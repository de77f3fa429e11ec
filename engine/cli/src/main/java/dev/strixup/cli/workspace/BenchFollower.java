package dev.strixup.cli.workspace;

import dev.strixup.cli.relay.Bookmark;
import dev.strixup.cli.view.Bar;
import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.runs.Benches;
import dev.strixup.workflows.Awaited;
import java.time.Duration;
import java.util.List;

/** Follows a cluster's benchmark to its end. */
public record BenchFollower(CommandContext context, ClusterFile file, BenchResults results) {
  /** Waits for the result, and saves it in this state folder, whichever worker produced it. */
  public void follow() {
    Terminal terminal = context.terminal();
    Bar bar = new Bar();
    String said = "";
    while (true) {
      Benches.Look look = context.ask(runs -> runs.benches(file.name()).look());
      if (look.failure().isPresent()) {
        throw ProblemView.failure(List.of(look.failure().get()));
      }
      if (look.result().isPresent()) {
        results.cache(look.result().get());
        return;
      }
      context
          .process()
          .mark(
              new Bookmark(file.name(), "", look.runId(), "", "bench", file.path().toString(), 0));
      for (Awaited wait : look.awaited()) {
        if (terminal.live()) {
          String drawn =
              wait.fraction() < 0
                  ? ""
                  : bar.draw(wait.fraction(), System.currentTimeMillis()) + "  ";
          terminal.redraw(
              List.of(drawn + wait.what(), Terminal.Style.FAINT.on("Ctrl-C detaches.")));
        } else if (!wait.what().equals(said)) {
          terminal.note(wait.what());
          said = wait.what();
        }
      }
      // Poll slowly, because the controller may be the node that is being measured.
      Parallel.sleep(Duration.ofSeconds(1));
    }
  }
}
