package dev.strixup.workflows;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Counts a change when it has taken effect: starting a job that then fails changes nothing. */
public final class ChangeCount {
  private ChangeCount() {}

  /**
   * How many changes this outcome shows to have taken effect.
   *
   * @param unproven the changes whose effect is not yet known, by step and node; this method
   *     updates it
   */
  public static int proven(
      Map<String, List<StoredChange>> unproven, String step, String node, Outcome outcome) {
    String key = RunState.key(step, node);
    List<StoredChange> made = new ArrayList<>(unproven.getOrDefault(key, List.of()));
    outcome.made().stream().filter(change -> !change.proof()).forEach(made::add);
    unproven.remove(key);
    StoredFinding finding = outcome.verdict();
    if (finding instanceof StoredFinding.Drift drift) {
      made.removeAll(drift.changes());
    } else if (!(finding instanceof StoredFinding.Satisfied
        || finding instanceof StoredFinding.NeedsReboot
        || made.isEmpty())) {
      unproven.put(key, made);
      return 0;
    }
    return made.size();
  }
}
