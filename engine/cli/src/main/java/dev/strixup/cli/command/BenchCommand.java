package dev.strixup.cli.command;

import dev.strixup.cli.view.BenchPage;
import dev.strixup.cli.view.BenchView;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.BenchFollower;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.ModelChoice;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.bench.Comparison;
import dev.strixup.runtime.bench.Loads;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.runs.Conflicts;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.bench.BenchPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Measure the model's speed, and check its answers.",
      "The default lengths are adjusted to fit the model's context."
    },
    footer =
        "%nExamples:%n  strixup bench%n  strixup bench --depth 0,32768 --concurrency 1,8%n"
            + "  strixup bench --history --report speed.html")
final class BenchCommand extends FileCommand {
  private static final int MOST_STREAMS = 256;
  private static final int MOST_RUNS = 100;
  private static final int MOST_VALUES = 16;

  @Option(
      names = "--prompt",
      paramLabel = "N",
      description = "Prompt length in tokens (default: 2048).")
  @Nullable Integer prompt;

  @Option(
      names = "--output",
      paramLabel = "N",
      description = "Tokens to generate (default: 128, and up to 256 in a chat turn).")
  @Nullable Integer output;

  @Option(
      names = "--depth",
      paramLabel = "N",
      split = ",",
      description = "Tokens of context before the prompt (default: 0 and 8192).")
  List<Integer> depths = new ArrayList<>();

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      split = ",",
      description = "Number of simultaneous requests (default: 1, and also 4 at depth 0).")
  List<Integer> concurrencies = new ArrayList<>();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "How many times to run each test (default: 3).")
  int runs = 3;

  @Option(names = "--no-chat", description = "Skip the test of chat turns.")
  boolean noChat;

  @Option(names = "--history", description = "List earlier results instead of measuring.")
  boolean history;

  @Option(
      names = "--report",
      paramLabel = "PAGE",
      description = "Also write an HTML page with charts.")
  @Nullable Path report;

  @Mixin ModelOption model = new ModelOption();

  @Override
  int run(CommandContext context, Terminal terminal) {
    checkOptions();
    ClusterFile file = context.read(path);
    ClusterAccess access =
        history ? context.accessForHistory(file) : context.access(context.check(file));
    AsApplied applied = AsApplied.of(context, access);
    BenchResults results = new BenchResults(context.home(), access);
    if (!history) {
      start(context, file, access, applied);
      new BenchFollower(context, file, results).follow();
    }
    // If this command joined a running benchmark, that benchmark may be of another model.
    List<Comparison> all =
        Comparison.of(results.all()).stream()
            .filter(
                it -> !history || model.name == null || ServedModel.isOf(it.result(), model.name))
            .toList();
    List<BenchView> shown =
        all.stream().skip(history ? 0 : all.size() - 1).map(BenchView::new).toList();
    for (BenchView view : shown) {
      terminal.lines(history ? view.inHistory() : view.text());
      terminal.line("");
    }
    if (all.isEmpty()) {
      terminal.line(file.name() + " has not been measured yet. Run: strixup bench " + path);
    } else if (report != null) {
      write(report, BenchPage.of(file.name(), all));
      terminal.line("Wrote " + report + ".");
    }
    terminal.object(
        Map.of("results", shown.stream().flatMap(view -> view.json().stream()).toList()));
    return history || shown.get(0).comparison().result().correct() ? 0 : ExitCode.FAILED;
  }

  private void start(
      CommandContext context, ClusterFile file, ClusterAccess nodes, AsApplied cluster) {
    Situation now = context.lookup().starter(nodes).awaitTurn(RunKind.BENCH);
    if (now.action(RunKind.BENCH) == Conflicts.Action.JOIN) {
      context
          .terminal()
          .note("Joining the benchmark that is already running. It keeps its own options.");
      return;
    }
    ClusterAccess access = cluster.access();
    InteractiveLogin login = new InteractiveLogin(access, context.terminal());
    login.require(login.attempt().headMap(1));
    ServedModel served = ModelChoice.served(context, access, model.name);
    Loads loads =
        new Loads(Optional.ofNullable(prompt), Optional.ofNullable(output), depths, concurrencies);
    boolean settled = cluster.view().states().lastApplied().filter(Applied::done).isPresent();
    BenchPlan fixed = served.plan(access.manifest(), settled, loads.within(served.served()), runs);
    BenchPlan plan = noChat ? fixed : loads.chat(served.served()).map(fixed::with).orElse(fixed);
    context.ask(all -> access.handover().deliverFor(() -> all.benches(file.name()).start(plan)));
  }

  private void checkOptions() {
    require("--prompt", Stream.ofNullable(prompt).toList(), 8, Integer.MAX_VALUE);
    require("--output", Stream.ofNullable(output).toList(), 2, Integer.MAX_VALUE);
    require("--depth", depths, 0, Integer.MAX_VALUE);
    require("--concurrency", concurrencies, 1, MOST_STREAMS);
    require("--runs", List.of(runs), 1, MOST_RUNS);
    if (report != null) {
      requireApart(report);
    }
  }

  private static void require(String option, List<Integer> values, int least, int most) {
    if (values.size() > MOST_VALUES) {
      throw new BadInput(option + " has more than " + MOST_VALUES + " values", "Give fewer.");
    }
    for (int value : values) {
      if (value < least || value > most) {
        throw new BadInput(
            option + " cannot be " + value,
            value < least ? "The minimum is " + least + "." : "The maximum is " + most + ".");
      }
    }
  }
}
