package dev.strixup.workflows;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** A node's state when a call ended: a step's finding, without its executable actions. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(value = StoredFinding.Satisfied.class, name = "satisfied"),
  @JsonSubTypes.Type(value = StoredFinding.Drift.class, name = "drift"),
  @JsonSubTypes.Type(value = StoredFinding.Waiting.class, name = "waiting"),
  @JsonSubTypes.Type(value = StoredFinding.NeedsReboot.class, name = "needs-reboot"),
  @JsonSubTypes.Type(value = StoredFinding.NeedsOperator.class, name = "needs-operator"),
  @JsonSubTypes.Type(value = StoredFinding.Up.class, name = "up")
})
public sealed interface StoredFinding {
  /** The node is in the desired state. */
  record Satisfied(
      Facts facts, List<StoredProblem> warnings, List<String> notes, List<StoredTable> tables)
      implements StoredFinding {}

  /**
   * Changes are needed.
   *
   * @param causes the causes, if the step knows them. The run parks with these if the changes have
   *     no effect
   */
  record Drift(List<StoredChange> changes, List<StoredProblem> causes) implements StoredFinding {}

  /** A job is still running or a service is still starting. */
  record Waiting(String progress) implements StoredFinding {}

  /**
   * The saved configuration is correct, but takes effect only after a reboot.
   *
   * @param controller whether the worker runs on this node
   */
  record NeedsReboot(String reason, List<StoredProblem> warnings, boolean controller, String permit)
      implements StoredFinding {}

  /** The run cannot continue until a person fixes these problems. */
  record NeedsOperator(List<StoredProblem> problems) implements StoredFinding {}

  /**
   * The node is reachable. This is the result of a call to the node itself, or of a call that found
   * a new boot id.
   */
  record Up() implements StoredFinding {}
}
