package dev.strixup.workflows;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** How a node stood when a call ended: a step's finding, without its code. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Verdict.Holds.class, name = "satisfied"),
  @JsonSubTypes.Type(value = Verdict.Drifts.class, name = "drift"),
  @JsonSubTypes.Type(value = Verdict.Waits.class, name = "waiting"),
  @JsonSubTypes.Type(value = Verdict.WantsReboot.class, name = "needs-reboot"),
  @JsonSubTypes.Type(value = Verdict.Blocked.class, name = "needs-operator"),
  @JsonSubTypes.Type(value = Verdict.Up.class, name = "up")
})
public sealed interface Verdict {
  /** The step's end state holds. */
  record Holds(Facts facts, List<Remark> warnings, List<String> notes, List<Figures> tables)
      implements Verdict {}

  /**
   * Changes are due.
   *
   * @param causes why, if the step knows: what to park with should they not take
   */
  record Drifts(List<Work> changes, List<Remark> causes) implements Verdict {}

  /** A job or a service is on its way. */
  record Waits(String progress) implements Verdict {}

  /**
   * The saved state is right and the live state is not.
   *
   * @param controller whether the worker runs on this very node
   */
  record WantsReboot(String reason, List<Remark> warnings, boolean controller, String permit)
      implements Verdict {}

  /** Only a person can go on from here. */
  record Blocked(List<Remark> problems) implements Verdict {}

  /** The node answers: the end of a call to the node itself, or of one that met a new boot. */
  record Up() implements Verdict {}
}
