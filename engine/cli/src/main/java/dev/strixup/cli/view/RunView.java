package dev.strixup.cli.view;

import dev.strixup.api.Sizes;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.StoredTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The state of a run, as {@code apply}, {@code resume} and {@code status} report it. */
public record RunView(Run run, String page) {
  record Wait(String node, String since, String step, String what) {}

  public Map<String, Object> json() {
    Status status = run.status();
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("name", run.cluster());
    object.put("kind", run.kind().word());
    object.put("number", run.line().number());
    object.put(
        "state", Words.lower(run.failure().isPresent() ? Status.State.CANCELLED : status.state()));
    run.failure().ifPresent(why -> object.put("failure", why));
    if (run.kind() == RunKind.PRUNE) {
      object.put("freedBytes", DiskUse.freedBytes(status.tables()));
    }
    object.put("restored", run.restored());
    object.put("causes", causes());
    if (run.kind().moves()) {
      object.put("outcome", outcome());
    }
    ranking().ifPresent(view -> object.putAll(view.json()));
    object.put("since", Instant.ofEpochMilli(status.since()).toString());
    object.put("changes", status.changes());
    object.put("reboots", status.reboots());
    object.put("outstanding", status.outstanding());
    object.put("warnings", status.warnings());
    object.put("notes", status.notes());
    object.put("waiting", run.awaited().stream().map(RunView::json).toList());
    object.put("ui", page);
    TableView.addTo(object, status.tables());
    object.putIfAbsent("links", List.of());
    return object;
  }

  private Optional<RankingView> ranking() {
    return Optional.ofNullable(run.progress().ranking()).map(RankingView::new);
  }

  /**
   * What a command shows of a run that it has followed to its end, or until it parked.
   *
   * @param concludes holds for the steps whose notes are the result, and so come last
   */
  public List<String> ending(String file, Predicate<String> concludes, boolean verbose) {
    List<String> lines = new ArrayList<>(run.succeeded() ? List.of() : pending(file));
    ranking().ifPresent(view -> lines.addAll(view.text()));
    ranking().ifPresent(view -> lines.addAll(view.advice(file)));
    boolean reports = run.succeeded() && ranking().isEmpty();
    if (reports) {
      paragraph(lines, ProblemView.warnings(run.status().warnings()));
    }
    // For these kinds of run, the tables are the result.
    if (reports && (verbose || run.kind().takesDown() || run.kind() == RunKind.PRUNE)) {
      lines.addAll(TableView.text(run.status().tables()));
      paragraph(lines, notes(concludes.negate(), true));
    }
    paragraph(lines, Stream.concat(Stream.of(headline()), link().stream()).toList());
    paragraph(lines, reports ? notes(concludes, false) : List.of());
    return lines;
  }

  private List<String> notes(Predicate<String> steps, boolean withNodes) {
    return run.status().notes().stream()
        .filter(note -> steps.test(note.step()))
        .map(
            note ->
                (withNodes ? Style.FAINT.on(Words.nodes(note.nodes()) + ": ") : "") + note.text())
        .toList();
  }

  private List<StoredProblem> causes() {
    return run.progress().causes();
  }

  private String outcome() {
    if (run.open() || !(run.succeeded() || run.restored())) {
      return Words.lower(run.status().state());
    }
    return run.succeeded() ? "changed" : "restored";
  }

  private static Wait json(Awaited wait) {
    String since = Instant.ofEpochMilli(wait.since()).toString();
    return new Wait(wait.node(), since, wait.step(), wait.what());
  }

  /** One line: the state and the totals. */
  public String headline() {
    Status status = run.status();
    String totals =
        Words.count(status.changes(), "change") + ", " + Words.count(status.reboots(), "reboot");
    String name = Style.BOLD.on(run.cluster());
    if (run.failure().isPresent()) {
      return "The run of %s failed at %s: %s."
          .formatted(name, Words.date(status.since()), run.failure().get());
    }
    if (run.restored() && status.state() != Status.State.RUNNING) {
      return "%s is %s: the %s %s, and the last good state is back and proven."
          .formatted(
              name,
              Style.YELLOW.on(run.open() ? "parked" : "restored"),
              run.kind() == RunKind.APPLY ? "change" : run.kind().word(),
              causes().isEmpty() ? "was cancelled" : "failed");
    }
    if (run.kind() == RunKind.PRUNE && run.succeeded()) {
      return "Freed %s on %s.".formatted(Sizes.inWords(DiskUse.freedBytes(status.tables())), name);
    }
    if (ranking().isPresent() && run.succeeded()) {
      return "%s serves the file's own settings again, after %s."
          .formatted(name, Words.duration(status.since() - status.startedAt()));
    }
    if (run.kind() == RunKind.DOWN && run.line().labels().switchesOff() && run.succeeded()) {
      return name + " is switched off. What it was serving starts when you switch the nodes on.";
    }
    if (run.kind().takesDown() && status.state() == Status.State.DONE) {
      return "%s is down: %s.".formatted(name, Words.count(status.changes(), "change"));
    }
    return switch (status.state()) {
      case RUNNING ->
          "%s is %s since %s: %s so far."
              .formatted(
                  name,
                  run.kind().takesDown() ? "going down" : "running",
                  Words.date(status.startedAt()),
                  totals);
      case PARKED ->
          "%s is %s since %s, after %s."
              .formatted(name, Style.YELLOW.on("parked"), Words.date(status.since()), totals);
      case DONE ->
          "%s is %s: %s, in %s."
              .formatted(
                  name,
                  Style.GREEN.on("done"),
                  totals,
                  Words.duration(status.since() - status.startedAt()));
      case SUPERSEDED ->
          "This run of %s is %s: another file or another computer has taken the cluster over."
              .formatted(name, Style.YELLOW.on("superseded"));
      case CANCELLED ->
          "%s was cancelled at %s, after %s.".formatted(name, Words.date(status.since()), totals);
    };
  }

  /** Like {@link #headline}, but worded for a run that may have ended long ago. */
  public String inRetrospect() {
    Status status = run.status();
    return !run.succeeded()
        ? headline()
        : "Last run: %s, %s ago (%s), with %s and %s."
            .formatted(
                run.kind().word(),
                Words.age(status.since()),
                Words.date(status.since()),
                Words.count(status.changes(), "change"),
                Words.count(status.reboots(), "reboot"));
  }

  /** Returns the run's tables, with their age added to each title. */
  public List<StoredTable> agedTables() {
    String age = " (from the run of " + Words.age(run.status().since()) + " ago)";
    return run.status().tables().stream()
        .map(old -> new StoredTable(old.key(), old.title() + age, old.columns(), old.rows()))
        .toList();
  }

  /** What the run waits for, and what the user can do about it. */
  public List<String> pending(String file) {
    List<String> lines = new ArrayList<>();
    if (run.status().state() == Status.State.RUNNING) {
      paragraph(lines, BusySteps.of(run).stream().map(BusySteps.Line::withSince).toList());
      paragraph(lines, ProblemView.errors(run.status().outstanding()));
    }
    if (run.status().state() == Status.State.PARKED) {
      paragraph(lines, ProblemView.errors(run.status().outstanding()));
      paragraph(
          lines,
          List.of(
              (run.here()
                      ? "Once that is fixed: strixup resume %s (or apply, if you edit the file)."
                      : "The run is on another computer. Once that is fixed: strixup apply %s.")
                  .formatted(file)));
    }
    if (!run.open() && (run.restored() || run.status().state() == Status.State.SUPERSEDED)) {
      paragraph(lines, ProblemView.errors(causes()));
    }
    if (run.kind().moves() && suggestsAWaiver()) {
      paragraph(
          lines,
          List.of(
              "strixup %s uses settings that were already applied. A waiver in the file has no effect until you run strixup apply %s."
                  .formatted(run.kind().word(), file)));
    }
    if (!run.open() && run.progress().refuted()) {
      paragraph(
          lines,
          List.of("This version is now skipped. To try it again: strixup upgrade --retry " + file));
    }
    return lines;
  }

  private boolean suggestsAWaiver() {
    return Stream.concat(causes().stream(), run.status().outstanding().stream())
        .anyMatch(problem -> problem.remedy().contains("waive:"));
  }

  public List<String> link() {
    return page.isEmpty() ? List.of() : List.of("Temporal UI: " + page);
  }

  private static void paragraph(List<String> page, List<String> lines) {
    if (!lines.isEmpty()) {
      page.add("");
      page.addAll(lines);
    }
  }
}
