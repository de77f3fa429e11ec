package dev.strixup.workflows;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The Markdown that the Temporal UI shows as the workflow's current details. */
public final class UiDetails {
  private static final int MOST_SHOWN = 20;

  private UiDetails() {}

  static String running(RunState run) {
    return "**Running** pass %d on %s: %d changes and %d reboots before it."
        .formatted(run.pass, text(String.join(", ", run.plan.nodes())), run.changes, run.reboots);
  }

  public static String done(Status status) {
    return "**Done**, with %d changes and %d reboots.\n\n%s"
        .formatted(
            status.changes(),
            status.reboots(),
            status.notes().stream().map(note -> "- " + text(note.text())).collect(joining("\n")));
  }

  public static String parked(List<StoredProblem> outstanding) {
    return "**Parked.** Fix what is listed, then run `strixup resume`,"
        + " or send this workflow the signal `resume`.\n"
        + problems(outstanding);
  }

  public static String problems(List<StoredProblem> outstanding) {
    StringBuilder page = new StringBuilder();
    for (StoredProblem each : outstanding.subList(0, Math.min(outstanding.size(), MOST_SHOWN))) {
      page.append(
          "\n**%s, %s**: %s\n\n"
              .formatted(text(each.node()), text(each.step()), text(each.problem())));
      if (!each.evidence().isBlank()) {
        page.append(each.evidence().indent(4)).append('\n');
      }
      page.append("What to do: ").append(text(each.remedy())).append('\n');
    }
    if (outstanding.size() > MOST_SHOWN) {
      page.append("\nThere are more problems: `strixup status` lists them all.\n");
    }
    return page.toString();
  }

  /** Keeps what nodes and users wrote from being read as Markdown or HTML. */
  public static String text(String raw) {
    return raw.replaceAll("[\\\\`*_\\[\\]<>&#|~!]", "\\\\$0").replaceAll("\\R\\s*", "  \n");
  }
}
