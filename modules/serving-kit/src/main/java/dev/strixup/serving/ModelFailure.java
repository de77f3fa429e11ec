package dev.strixup.serving;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.serving.Checksums.Copy;
import java.util.ArrayList;
import java.util.List;

/**
 * Rewrites a model's failure to include what is known about its weights.
 *
 * @param finding a drift with a cause, a wait after a failure, or one that needs an operator
 */
record ModelFailure(Finding finding) {
  static String names(List<Copy> copies) {
    Copy first = copies.get(0);
    String name = first.file().name() + " on " + first.node().name();
    return copies.size() == 1 ? name : "%s (and %d more)".formatted(name, copies.size() - 1);
  }

  /** Returns the original finding with one more line of evidence. */
  Finding noted(String note) {
    Problem old = problem();
    Problem noted =
        new Problem(old.problem(), (old.evidence() + "\n" + note).strip(), old.remedy());
    if (finding instanceof Finding.Drift drift) {
      return drift.because(noted);
    }
    if (finding instanceof Finding.Waiting waiting) {
      return waiting.after(noted);
    }
    List<Problem> problems = new ArrayList<>(((Finding.NeedsOperator) finding).problems());
    problems.set(0, noted);
    return new Finding.NeedsOperator(problems);
  }

  /**
   * Describes the failure before any checksum is computed. At this point a file is suspect only if
   * it was modified after its download.
   */
  Problem unchecked(List<Copy> copies, String remedy) {
    List<Copy> edited = copies.stream().filter(Copy::edited).toList();
    Problem old = problem();
    return edited.isEmpty()
        ? new Problem(old.problem(), old.evidence(), old.remedy() + "\n" + remedy)
        : new Problem(
            "The model fails, and %s may be damaged: it has changed since it was fetched"
                .formatted(names(edited)),
            edited.stream().map(copy -> place(copy) + "\n").collect(joining()) + symptom(),
            remedy);
  }

  Problem damaged(List<Copy> copies, String remedy) {
    String sums =
        copies.stream()
            .map(c -> "%s: expected %s, found %s\n".formatted(place(c), c.expected(), c.sum()))
            .collect(joining());
    return new Problem(names(copies) + " is damaged", sums + symptom(), remedy);
  }

  Problem notReplaced(List<Copy> copies, Problem transfer) {
    Problem damage = damaged(copies, "");
    return new Problem(
        damage.problem() + ", and fetching it again failed",
        damage.evidence() + "\n" + transfer.evidence(),
        transfer.remedy());
  }

  Problem notLoaded(List<Copy> replaced) {
    return new Problem(
        "The server has not loaded the repaired " + names(replaced),
        symptom(),
        "Run `strixup apply`.");
  }

  private Problem problem() {
    if (finding instanceof Finding.Drift drift) {
      return drift.cause().orElseThrow();
    }
    return finding instanceof Finding.Waiting waiting
        ? waiting.lastFailure().orElseThrow()
        : ((Finding.NeedsOperator) finding).problems().get(0);
  }

  private String symptom() {
    return (problem().problem() + "\n" + problem().evidence()).strip();
  }

  private static String place(Copy copy) {
    return copy.node().name() + ":" + copy.path();
  }
}
