package dev.strixup.workflows;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/**
 * A change's summary, without its action.
 *
 * @param proof whether it only measures or tests, and so does not count as a change
 * @param node together with {@code step}, where the change is made if that differs from the call's
 *     node and step; otherwise empty
 */
public record StoredChange(
    String summary,
    boolean proof,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) String node,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) String step) {
  public StoredChange {
    node = requireNonNullElse(node, "");
    step = requireNonNullElse(step, "");
  }

  public StoredChange(String summary, boolean proof) {
    this(summary, proof, "", "");
  }

  public static String describe(List<StoredChange> changes) {
    return changes.stream().map(StoredChange::summary).distinct().collect(joining("; "));
  }
}
