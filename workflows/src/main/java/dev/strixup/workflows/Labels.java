package dev.strixup.workflows;

import io.temporal.common.SearchAttributeKey;
import io.temporal.common.SearchAttributeUpdate;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The labels that distinguish runs in a list. Each is a memo. If the Temporal server knows the
 * names, each is also a search attribute, which the Temporal UI can show as a column.
 */
public final class Labels {
  public static final String KIND = "kind";
  public static final String MODEL = "model";
  public static final String IMAGE = "image";
  public static final String CHANGED = "changed";
  public static final String OUTCOME = "outcome";
  public static final List<String> ALL = List.of(KIND, MODEL, IMAGE, CHANGED, OUTCOME);

  private static final int LONGEST_ATTRIBUTE = 200;

  private Labels() {}

  public static SearchAttributeKey<String> attribute(String label) {
    return SearchAttributeKey.forKeyword(
        Character.toUpperCase(label.charAt(0)) + label.substring(1));
  }

  public static String shortened(String text) {
    return text.substring(0, Math.min(text.length(), LONGEST_ATTRIBUTE));
  }

  /**
   * Updates the labels from inside a workflow. Anyone can send a signal, so unknown names are
   * ignored.
   */
  public static void update(Map<String, String> given) {
    Map<String, String> labels = new TreeMap<>();
    Stream.of(MODEL, IMAGE, CHANGED, OUTCOME)
        .filter(label -> given != null && given.get(label) != null)
        .forEach(label -> labels.put(label, given.get(label)));
    if (labels.isEmpty()) {
      return;
    }
    Workflow.upsertMemo(new TreeMap<>(labels));
    if (Workflow.getTypedSearchAttributes().containsKey(attribute(KIND))) {
      Workflow.upsertTypedSearchAttributes(
          labels.entrySet().stream()
              .map(label -> attribute(label.getKey()).valueSet(shortened(label.getValue())))
              .toArray(SearchAttributeUpdate<?>[]::new));
    }
  }
}
