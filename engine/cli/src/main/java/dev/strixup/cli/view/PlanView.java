package dev.strixup.cli.view;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.StepSpec;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What {@code apply} would do, as far as it can be known now. */
public final class PlanView {
  /** One change on one node. */
  public record Planned(String node, String step, String summary, String diff, boolean proof) {}

  private final List<Planned> planned = new ArrayList<>();
  private final Map<String, List<String>> reboots = new LinkedHashMap<>();
  private final List<StoredProblem> outstanding = new ArrayList<>();
  private final List<StoredProblem> warnings = new ArrayList<>();
  private final List<String> underWay = new ArrayList<>();
  private final Set<String> notices = new LinkedHashSet<>();

  /** What each step that cannot be inspected yet may change. */
  private final Map<String, String> unknown = new LinkedHashMap<>();

  public PlanView(List<DryRun.Inspected> survey) {
    for (DryRun.Inspected inspected : survey) {
      inspected
          .finding()
          .ifPresentOrElse(
              finding -> add(inspected.node(), inspected.step(), finding),
              () -> unknown.put(inspected.step(), inspected.outlook()));
    }
  }

  private void add(String node, String step, Finding finding) {
    Consumer<Problem> warn = warning -> warnings.add(StoredProblems.at(node, step, warning));
    if (finding instanceof Finding.Satisfied satisfied) {
      satisfied.warnings().forEach(warn);
      addNotices(satisfied.facts());
    } else if (finding instanceof Finding.Drift drift) {
      drift.warnings().forEach(warn);
      addNotices(drift.facts());
      for (Change change : drift.changes()) {
        planned.add(
            new Planned(
                node, step, change.summary(), change.diff(), change.kind() == Change.Kind.PROOF));
        if (change.kind() == Change.Kind.AT_NEXT_BOOT) {
          reboots.computeIfAbsent(node, name -> new ArrayList<>()).add(step);
        }
      }
    } else if (finding instanceof Finding.NeedsReboot reboot) {
      reboot.warnings().forEach(warn);
      reboots
          .computeIfAbsent(node, name -> new ArrayList<>())
          .add(step + " (" + reboot.reason() + ")");
    } else if (finding instanceof Finding.Waiting waiting) {
      underWay.add(node + " [" + step + "]: " + waiting.progress());
    } else if (finding instanceof Finding.NeedsOperator operator) {
      operator
          .problems()
          .forEach(problem -> outstanding.add(StoredProblems.at(node, step, problem)));
    }
  }

  private void addNotices(Map<String, String> facts) {
    facts.forEach(
        (name, text) -> {
          if (name.endsWith(StepSpec.NOTICE)) {
            text.lines().forEach(notices::add);
          }
        });
  }

  public long changes() {
    return planned.stream().filter(change -> !change.proof()).count();
  }

  public boolean reboots(String node) {
    return reboots.containsKey(node);
  }

  public Map<String, Object> json() {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put("changes", changes());
    object.put("reboots", reboots.size());
    object.put("planned", planned);
    object.put("notices", notices);
    object.put("unknown", unknown.keySet());
    object.put("outstanding", outstanding);
    object.put("warnings", warnings);
    return object;
  }

  public List<String> text() {
    List<String> lines = new ArrayList<>();
    Map<Planned, List<String>> nodes = new LinkedHashMap<>();
    for (Planned change : planned) {
      Planned anywhere =
          new Planned("", change.step(), change.summary(), change.diff(), change.proof());
      nodes.computeIfAbsent(anywhere, key -> new ArrayList<>()).add(change.node());
    }
    nodes.forEach(
        (change, names) -> {
          lines.add(
              "%s %s [%s]: %s%s"
                  .formatted(
                      Style.YELLOW.on("*"),
                      Style.BOLD.on(Words.nodes(names)),
                      change.step(),
                      change.summary(),
                      change.proof() ? " (a test; changes nothing)" : ""));
          for (String line : change.diff().lines().toList()) {
            lines.add((line.startsWith("-") ? Style.RED : Style.GREEN).on("    " + line));
          }
        });
    reboots.forEach(
        (node, steps) ->
            lines.add(
                "%s %s: reboot, once, for %s"
                    .formatted(
                        Style.YELLOW.on("!"),
                        Style.BOLD.on(node),
                        steps.stream().distinct().collect(joining(", ")))));
    underWay.forEach(work -> lines.add(". " + work));
    lines.addAll(ProblemView.warnings(warnings));
    lines.addAll(ProblemView.errors(outstanding));
    lines.addAll(outlook());
    notices.forEach(notice -> lines.add(Style.YELLOW.on("!") + " " + notice));
    lines.add(
        Style.BOLD.on("Plan: ")
            + Words.count(changes(), "change")
            + ", "
            + Words.count(reboots.size(), "reboot")
            + (unknown.isEmpty()
                ? ""
                : ", and " + Words.count(unknown.size(), "step") + " not yet known")
            + (outstanding.isEmpty()
                ? "."
                : "; the run will park on what is left for you to fix."));
    return lines;
  }

  private List<String> outlook() {
    List<String> lines = new ArrayList<>();
    Map<String, List<String>> steps = new LinkedHashMap<>();
    unknown.forEach((step, may) -> steps.computeIfAbsent(may, any -> new ArrayList<>()).add(step));
    List<String> silent = requireNonNullElse(steps.remove(""), List.of());
    if (!steps.isEmpty()) {
      lines.add("? Later steps cannot be inspected yet. If necessary, they will:");
      steps.keySet().forEach(may -> lines.add("    " + may));
    }
    if (!silent.isEmpty()) {
      lines.add(
          Style.FAINT.on("? Not known until earlier steps have run: " + String.join(", ", silent)));
    }
    return lines;
  }
}
