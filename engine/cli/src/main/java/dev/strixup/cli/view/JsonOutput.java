package dev.strixup.cli.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.strixup.runtime.Json;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The output of {@code --json}. Secrets are redacted in string values, and never in the JSON's
 * structure.
 */
final class JsonOutput {
  /**
   * Fields that are never redacted. Scripts depend on their values, which come from the cluster
   * file or from strixup, not from nodes.
   */
  private static final Set<String> NAMES =
      Set.of(
          "name",
          "node",
          "nodes",
          "step",
          "unknown",
          "unchecked",
          "state",
          "kind",
          "outcome",
          "use",
          "severity",
          "since",
          "ui");

  private JsonOutput() {}

  static String of(Object value, UnaryOperator<String> redact) {
    return Json.pretty(blanked(Json.tree(value), "", redact));
  }

  private static JsonNode blanked(JsonNode node, String field, UnaryOperator<String> redact) {
    if (node.isTextual() && !NAMES.contains(field)) {
      return TextNode.valueOf(redact.apply(node.textValue()));
    }
    if (node instanceof ArrayNode items) {
      for (int index = 0; index < items.size(); index++) {
        items.set(index, blanked(items.get(index), field, redact));
      }
    }
    for (Map.Entry<String, JsonNode> member : node.properties()) {
      member.setValue(blanked(member.getValue(), member.getKey(), redact));
    }
    return node;
  }
}
