package dev.strixup.runtime.nodes;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Turns the results of inspections into the findings that {@code doctor} and {@code watch} report.
 */
public final class Diagnosis {
  private static final String FOLLOW = "Look again later, or follow it with strixup apply.";
  private static final String PROVE = "Run strixup apply, which tests it.";
  private static final String APPLY = "Run strixup apply.";

  /** One finding, in the form of the JSON output. */
  public record Item(
      String node,
      String step,
      String severity,
      String problem,
      String evidence,
      String remedy,
      boolean applyMends) {
    public boolean error() {
      return severity.equals("error");
    }

    private boolean repeats(Item earlier) {
      // A step on the head may report a problem of another node, and then names that node.
      return !step.equals(earlier.step)
          && (node.equals(earlier.node) || List.of(problem.split("[ :,]+")).contains(earlier.node))
          && List.of(severity, problem, remedy)
              .equals(List.of(earlier.severity, earlier.problem, earlier.remedy));
    }

    private Item joinedWith(Item repeat) {
      String both =
          evidence.contains(repeat.evidence) ? evidence : evidence + "\n" + repeat.evidence;
      return new Item(
          node, step, severity, problem, both.strip(), remedy, applyMends && repeat.applyMends);
    }

    /** Applies the filter to every text that came from a node or from the user. */
    public Item filtered(UnaryOperator<String> filter) {
      return new Item(
          filter.apply(node),
          step,
          severity,
          filter.apply(problem),
          filter.apply(evidence),
          filter.apply(remedy),
          applyMends);
    }
  }

  private final List<Item> items = new ArrayList<>();
  private final Set<String> unchecked = new LinkedHashSet<>();
  private int sound;
  private boolean down;

  /** Adds an error that did not come from a step. */
  public void error(String node, String subject, Problem problem) {
    add(node, subject, true, problem, false);
  }

  /**
   * Adds an error that the errors so far may have caused. If {@code apply} fixes all of those, it
   * is expected to fix this one too.
   */
  public void symptom(String node, String subject, Problem problem) {
    boolean mends = !healthy() && items.stream().filter(Item::error).allMatch(Item::applyMends);
    String remedy = (healthy() ? "" : "Fix the other errors first. ") + problem.remedy();
    add(node, subject, true, new Problem(problem.problem(), problem.evidence(), remedy), mends);
  }

  public void edited(Problem difference) {
    add("", "file", false, difference, false);
  }

  /**
   * Notes that the cluster was taken down. After this call, anything that {@code apply} would set
   * up again is not reported.
   */
  public void takenDown(String when) {
    String problem = "The cluster was taken down at " + when;
    mendable("", "down", false, problem, "", "strixup apply brings it back.");
    down = true;
  }

  public void add(DryRun.Inspected inspected) {
    String node = inspected.node();
    String step = inspected.step();
    Consumer<Problem> warn = warning -> add(node, step, false, warning, false);
    Finding finding = inspected.finding().orElse(null);
    if (down
        && !(finding instanceof Finding.Satisfied || finding instanceof Finding.NeedsOperator)) {
      return;
    }
    if (finding instanceof Finding.Satisfied satisfied) {
      sound++;
      satisfied.warnings().forEach(warn);
    } else if (finding instanceof Finding.Drift drift) {
      add(node, step, drift);
    } else if (finding instanceof Finding.Waiting waiting) {
      waiting
          .lastFailure()
          .ifPresentOrElse(
              failure -> add(node, step, true, failure, false),
              () -> mendable(node, step, false, "Not ready: " + waiting.progress(), "", FOLLOW));
    } else if (finding instanceof Finding.NeedsReboot reboot) {
      mendable(node, step, true, "A reboot is due", reboot.reason(), "Reboot the node.");
      reboot.warnings().forEach(warn);
    } else if (finding instanceof Finding.NeedsOperator operator) {
      operator.problems().forEach(problem -> add(node, step, true, problem, false));
    } else {
      unchecked.add(step);
    }
  }

  /**
   * Adds a drift. A drift with warnings and no cause means that the node works, although it is not
   * set up as the step would set it up.
   */
  private void add(String node, String step, Finding.Drift drift) {
    String summaries = drift.changes().stream().map(Change::summary).collect(joining("; "));
    String diffs =
        drift.changes().stream()
            .map(Change::diff)
            .filter(diff -> !diff.isEmpty())
            .collect(joining("\n"));
    String evidence = diffs.isEmpty() ? "Pending: " + summaries : diffs;
    if (drift.cause().isPresent()) {
      Problem cause = drift.cause().get();
      String shown = cause.evidence().isEmpty() ? evidence : cause.evidence();
      add(node, step, true, new Problem(cause.problem(), shown, cause.remedy()), true);
    } else if (drift.changes().stream().allMatch(change -> change.kind() == Change.Kind.PROOF)) {
      mendable(node, step, false, "Not proven in the current state", evidence, PROVE);
    } else if (drift.warnings().isEmpty()) {
      String shown = diffs.isEmpty() ? "The node differs from the cluster's settings." : diffs;
      mendable(node, step, true, "A change is needed: " + summaries, shown, APPLY);
    }
    drift.warnings().forEach(warning -> add(node, step, false, warning, drift.cause().isEmpty()));
  }

  private void mendable(
      String node, String step, boolean error, String problem, String evidence, String remedy) {
    items.add(new Item(node, step, severity(error), problem, evidence, remedy, true));
  }

  /** A problem that several steps report on one node is entered once, with all their evidence. */
  private void add(String node, String step, boolean error, Problem problem, boolean mends) {
    Item item =
        new Item(
            node,
            step,
            severity(error),
            problem.problem(),
            problem.evidence(),
            problem.remedy(),
            mends);
    for (int index = 0; index < items.size(); index++) {
      if (item.repeats(items.get(index))) {
        items.set(index, items.get(index).joinedWith(item));
        return;
      }
    }
    items.add(item);
  }

  private static String severity(boolean error) {
    return error ? "error" : "warning";
  }

  public boolean healthy() {
    return items.stream().noneMatch(Item::error);
  }

  public List<Item> items() {
    return List.copyOf(items);
  }

  /** The steps that were skipped on some node, because an earlier check failed. */
  public List<String> unchecked() {
    return List.copyOf(unchecked);
  }

  /** How many inspections found nothing wrong. */
  public int sound() {
    return sound;
  }
}
