package dev.strixup.cli.command;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.cli.view.RankingPage;
import dev.strixup.cli.view.RankingView;
import dev.strixup.cli.view.SearchView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.ModelChoice;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.bench.Loads;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.tune.LastSearch;
import dev.strixup.runtime.tune.TunedFile;
import dev.strixup.runtime.tune.TunedModel;
import dev.strixup.workflows.bench.Workload;
import dev.strixup.workflows.tune.Candidate;
import dev.strixup.workflows.tune.Ranking;
import dev.strixup.workflows.tune.SearchSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Search for faster settings, and check the model's answers.",
      "The server does not answer clients during the search. Afterwards, the cluster"
          + " file's settings are restored."
    },
    footer =
        "%nExamples:%n  strixup tune --for 2h%n"
            + "  strixup tune --try '{flags: -ub 2048}' --try '{speculation: ngram}'%n"
            + "  strixup tune --accept")
final class TuneCommand extends RunCommand {
  private static final int MOST_STREAMS = 64;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      description = "The time limit, such as 30m or 2h (default: 8h).")
  @Nullable String limit;

  @Option(
      names = "--try",
      paramLabel = "SETTINGS",
      description =
          "Try these settings instead of the suggested ones: a YAML map that overrides keys"
              + " in the serving engine's section. Can be repeated.")
  List<String> tries = new ArrayList<>();

  @Option(
      names = "--prompt",
      paramLabel = "N",
      description = "Prompt tokens in each chat turn (default: 2048).")
  @Nullable Integer prompt;

  @Option(
      names = "--output",
      paramLabel = "N",
      description = "Tokens to generate in each chat turn (default: 256).")
  @Nullable Integer output;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "Number of simultaneous chat turns (default: 1).")
  @Nullable Integer concurrency;

  @Option(
      names = "--accept",
      description = "Write the last search's best settings into the cluster file.")
  boolean accept;

  @Option(names = "--last", description = "Show the last search's results instead of searching.")
  boolean last;

  @Option(
      names = "--report",
      paramLabel = "PAGE",
      description = "Also write the results as an HTML page.")
  @Nullable Path report;

  @Mixin ModelOption model = new ModelOption();

  @Override
  int run(CommandContext context, Terminal terminal) {
    Duration time = checkOptions();
    context.requireOwnProcess();
    ClusterFile file = context.read(path);
    Cluster typed = context.check(file).cluster();
    TunedModel tuned = TunedModel.of(typed, ModelChoice.one(typed, model.name), context.modules());
    TunedFile edits =
        new TunedFile(
            Path.of(typed.folder()).resolve(path.getFileName()), tuned, context.modules());
    Supplier<Optional<LastSearch>> kept =
        () -> LastSearch.read(context.home(), file.name(), tuned.model());
    if (accept || last) {
      LastSearch search = kept.get().orElseThrow(() -> neverTuned(file));
      writeReport(file, search, terminal);
      return accept ? accept(search, edits, terminal) : show(search, terminal);
    }
    List<Candidate> listed = edits.candidates(tries);
    Optional<LastSearch> before = kept.get();
    Submission submission = Submission.fromRecord(context, file, RunKind.TUNE);
    int exitCode =
        submission.join().orElseGet(() -> search(submission, tuned.model(), listed, time, context));
    kept.get()
        .filter(search -> !before.equals(Optional.of(search)))
        .ifPresent(search -> writeReport(file, search, terminal));
    return exitCode;
  }

  private int search(
      Submission submission,
      String name,
      List<Candidate> listed,
      Duration time,
      CommandContext context) {
    LiveState live = new LiveState(submission.logIn(submission::lastGood), context.modules());
    submission.requireSound(live);
    if (submission.fileDiffers()) {
      throw new CannotContinue(
          "The file differs from what was applied, so nothing was changed",
          "",
          "A search starts from the applied settings. Run strixup apply " + path + " first.");
    }
    ServedModel served = ModelChoice.served(context, live.access(), model.name);
    Workload workload =
        new Loads(
                Optional.ofNullable(prompt),
                Optional.ofNullable(output),
                List.of(),
                Stream.ofNullable(concurrency).toList())
            .workload(served.served());
    TunedModel tuned = TunedModel.of(live.access().cluster(), name, context.modules());
    List<Candidate> candidates = listed.isEmpty() ? tuned.variants(live, Candidate.FILE) : listed;
    if (candidates.isEmpty()) {
      throw new CannotContinue(
          "The module " + tuned.engine() + " has no settings to suggest for this model",
          "",
          "Name your own with --try.");
    }
    SearchSpec spec =
        new SearchSpec(name, candidates, !listed.isEmpty(), workload, time.toSeconds());
    return submission.perform(
        new Request.Tune(spec),
        next -> new Submission.Preview(new SearchView(spec, served).text(), node -> true, true),
        yes,
        false);
  }

  private int show(LastSearch search, Terminal terminal) {
    RankingView view = new RankingView(search.ranking());
    terminal.line("The last search ended at " + Words.date(search.at()) + ".");
    terminal.lines(view.text());
    terminal.lines(view.advice(path.toString()));
    terminal.object(view.json());
    return 0;
  }

  private int accept(LastSearch search, TunedFile edits, Terminal terminal) {
    Optional<Candidate> winner = search.ranking().winner().map(Ranking.Result::candidate);
    boolean written = winner.isPresent() && edits.accept(search.settings(), winner.get());
    terminal.line(
        winner
            .map(
                it ->
                    (written ? "Wrote %s into %s." : "%2$s has %1$s already.")
                            .formatted(it.label(), path)
                        + " To serve it: strixup apply "
                        + path)
            .orElse("The last search had no winner, so " + path + " stays as it is."));
    Map<String, Object> object = new RankingView(search.ranking()).json();
    object.put("written", written);
    terminal.object(object);
    return 0;
  }

  private void writeReport(ClusterFile file, LastSearch search, Terminal terminal) {
    if (report != null) {
      write(report, RankingPage.of(file.name(), search));
      terminal.line("Wrote " + report + ".");
    }
  }

  private CannotContinue neverTuned(ClusterFile file) {
    return new CannotContinue(
        "No search of " + file.name() + " has ended on this computer",
        "",
        "Run strixup tune " + path);
  }

  /** Validates the options, and returns the time limit. */
  private Duration checkOptions() {
    boolean searches =
        !tries.isEmpty()
            || Stream.of(limit, prompt, output, concurrency).anyMatch(Objects::nonNull);
    refuseIf(
        (accept || last) && searches, "--accept and --last cannot be used with search options");
    refuseIf(prompt != null && prompt < 8, "--prompt must be at least 8");
    refuseIf(output != null && output < 2, "--output must be at least 2");
    refuseIf(
        concurrency != null && (concurrency < 1 || concurrency > MOST_STREAMS),
        "--concurrency must be from 1 to " + MOST_STREAMS);
    if (report != null) {
      requireApart(report);
    }
    return Durations.of("--for", requireNonNullElse(limit, "8h"));
  }
}
