package dev.strixup.toolkit;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import java.util.ArrayList;
import java.util.List;

/** Collects the results of several checks, so that the user sees all the problems at once. */
public final class Checklist {
  private final Inspection<?> inspection;
  private final List<Problem> problems = new ArrayList<>();
  private Finding.Satisfied satisfied = Finding.satisfied();

  public Checklist(Inspection<?> inspection) {
    this.inspection = inspection;
  }

  /** Records a failed check that cannot be waived. */
  public void fail(Problem problem) {
    problems.add(problem);
  }

  /** Records a failed check that the spec lists. If the user waived it, it becomes a warning. */
  public void fail(String check, Problem problem) {
    if (inspection.waived(check)) {
      warn(
          new Problem(
              problem.problem() + " (waived: " + check + ")",
              problem.evidence(),
              problem.remedy()));
    } else {
      String waiver = "\nTo continue anyway, add \"waive: [" + check + "]\" to the cluster file.";
      fail(new Problem(problem.problem(), problem.evidence(), problem.remedy() + waiver));
    }
  }

  public void warn(Problem warning) {
    satisfied = satisfied.warning(warning);
  }

  public void note(String line) {
    satisfied = satisfied.note(line);
  }

  public void fact(String name, String value) {
    satisfied = satisfied.fact(name, value);
  }

  public void table(Table table) {
    satisfied = satisfied.table(table);
  }

  public Finding finding() {
    return problems.isEmpty() ? satisfied : new Finding.NeedsOperator(problems);
  }
}
