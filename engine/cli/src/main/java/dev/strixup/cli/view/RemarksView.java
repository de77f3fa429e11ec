package dev.strixup.cli.view;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.Terminal.Style;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Remark;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Problems and warnings: where, what, the evidence, and what to do. */
public final class RemarksView {
  private RemarksView() {}

  public static Remark at(String node, String step, Problem problem) {
    return new Remark(node, step, problem.problem(), problem.evidence(), problem.remedy());
  }

  public static List<String> errors(List<Remark> remarks) {
    return text(Style.RED.on("error"), remarks);
  }

  public static List<String> warnings(List<Remark> remarks) {
    return text(Style.YELLOW.on("warning"), remarks);
  }

  /** What several nodes say word for word is shown once. */
  private static List<String> text(String label, List<Remark> remarks) {
    Map<Remark, List<String>> nodes = new LinkedHashMap<>();
    for (Remark each : remarks) {
      Remark anywhere = new Remark("", each.step(), each.problem(), each.evidence(), each.remedy());
      nodes.computeIfAbsent(anywhere, key -> new ArrayList<>()).add(each.node());
    }
    List<String> lines = new ArrayList<>();
    nodes.forEach(
        (remark, names) -> {
          String step =
              remark.step().isEmpty() || remark.step().equals(Call.NODE)
                  ? ""
                  : " [" + remark.step() + "]";
          String where = String.join(", ", names) + step;
          lines.add(
              label
                  + ": "
                  + (where.isEmpty() ? "" : Style.BOLD.on(where) + ": ")
                  + remark.problem());
          remark.evidence().lines().forEach(line -> lines.add(Style.FAINT.on("  | " + line)));
          if (!remark.remedy().isBlank()) {
            lines.add(Words.indent(remark.remedy(), 2));
          }
        });
    return lines;
  }
}
