package dev.strixup.toolkit;

import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import java.util.ArrayList;
import java.util.List;

/**
 * Warns that an idle desktop suspends, which can happen while a failed check keeps a run parked.
 */
public final class Suspend {
  /** The file with which strixup turns suspend off. */
  public static final String DROP_IN = "/etc/systemd/sleep.conf.d/99-strixup.conf";

  /** What the user can do until that file is there. */
  public static final String ADVICE =
      "strixup turns suspend off only after every check has passed. To keep the node awake until"
          + " then, run: sudo systemctl mask suspend.target";

  private static final String DESKTOP = "/etc/systemd/system/display-manager.service";
  private static final String MASK = "/etc/systemd/system/suspend.target";

  private Suspend() {}

  /** Adds the advice to a finding that parks the run, if the node may suspend while parked. */
  public static Finding warn(Node node, Finding finding) {
    if (!(finding instanceof Finding.NeedsOperator parked) || !threatens(node)) {
      return finding;
    }
    List<Problem> problems = new ArrayList<>(parked.problems());
    Problem last = problems.remove(problems.size() - 1);
    String warning = "\nThe node's desktop may suspend it after 15 idle minutes. " + ADVICE;
    problems.add(new Problem(last.problem(), last.evidence(), last.remedy() + warning));
    return new Finding.NeedsOperator(problems);
  }

  private static boolean threatens(Node node) {
    BatchRead batch = BatchRead.of(node, List.of(DESKTOP, MASK, DROP_IN));
    return batch.file(DESKTOP).isPresent()
        && batch.file(MASK).isEmpty()
        && batch.file(DROP_IN).isEmpty();
  }
}
