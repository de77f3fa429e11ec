package dev.strixup.runtime.watch;

import dev.strixup.runtime.Json;
import dev.strixup.runtime.nodes.Diagnosis;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/**
 * An alert that a cluster has failed or, if there are no errors, has recovered.
 *
 * @param next what the watch does about it; may be empty
 */
public record Alert(String cluster, List<Diagnosis.Item> errors, String next) {
  /** Discord refuses a text of over 2,000 characters. */
  private static final int MOST_LINES = 5;

  private static final int LONGEST_LINE = 300;

  /** ntfy reads 32 KiB. */
  private static final int MOST_FINDINGS = 10;

  /** Slack shows {@code text}, and Discord {@code content}. */
  String json() {
    return Json.write(
        new TreeMap<>(
            Map.of(
                "cluster",
                cluster,
                "state",
                errors.isEmpty() ? "recovered" : "failing",
                "text",
                text(),
                "content",
                text(),
                "allowed_mentions",
                Map.of("parse", List.of()),
                "findings",
                errors.stream().limit(MOST_FINDINGS).toList())));
  }

  private String text() {
    if (errors.isEmpty()) {
      return cluster + " has recovered.";
    }
    List<String> lines = new ArrayList<>(List.of(cluster + " is failing."));
    errors.stream().limit(MOST_LINES).map(Alert::line).forEach(lines::add);
    if (errors.size() > MOST_LINES) {
      lines.add("strixup doctor shows the rest.");
    }
    lines.add(next);
    // Text from a node must not become a mention or a link in Slack.
    return String.join("\n", lines).strip().replace('<', '‹').replace('>', '›');
  }

  /** Includes one-line evidence, which is a cause. Longer evidence is a log, and is left out. */
  private static String line(Diagnosis.Item error) {
    String cause = error.evidence().lines().count() == 1 ? ". " + error.evidence() : "";
    return StringUtils.abbreviate(error.node() + ": " + error.problem() + cause, LONGEST_LINE);
  }
}
