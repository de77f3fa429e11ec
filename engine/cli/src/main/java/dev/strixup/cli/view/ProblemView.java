package dev.strixup.cli.view;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Problems and warnings: where, what, the evidence, and what to do. */
public final class ProblemView {
  private ProblemView() {}

  /** Returns the exception that ends a command with these problems. */
  public static CannotContinue failure(List<StoredProblem> problems) {
    return new CannotContinue(
        problems.stream()
            .map(
                each ->
                    new Problem(
                        (each.node().isEmpty() ? "" : each.node() + ", " + each.step() + ": ")
                            + each.problem(),
                        each.evidence(),
                        each.remedy()))
            .toList());
  }

  public static List<String> errors(List<StoredProblem> problems) {
    return text(Style.RED.on("error"), problems);
  }

  public static List<String> warnings(List<StoredProblem> problems) {
    return text(Style.YELLOW.on("warning"), problems);
  }

  /** Formats the problems. An identical problem on several nodes is shown once. */
  private static List<String> text(String label, List<StoredProblem> problems) {
    Map<StoredProblem, List<String>> nodes = new LinkedHashMap<>();
    for (StoredProblem each : problems) {
      StoredProblem anywhere =
          new StoredProblem("", each.step(), each.problem(), each.evidence(), each.remedy());
      nodes.computeIfAbsent(anywhere, key -> new ArrayList<>()).add(each.node());
    }
    List<String> lines = new ArrayList<>();
    nodes.forEach(
        (stored, names) -> {
          String step =
              stored.step().isEmpty() || stored.step().equals(Call.NODE) || names.contains("")
                  ? ""
                  : " [" + stored.step() + "]";
          String where = String.join(", ", names) + step;
          lines.add(
              label
                  + ": "
                  + (where.isEmpty() ? "" : Style.BOLD.on(where) + ": ")
                  + stored.problem());
          stored.evidence().lines().forEach(line -> lines.add(Style.FAINT.on("  | " + line)));
          if (!stored.remedy().isBlank()) {
            lines.add(stored.remedy().indent(2).stripTrailing());
          }
        });
    return lines;
  }
}
