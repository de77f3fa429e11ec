package dev.strixup.workflows.trial;

import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import java.util.Map;

/** What can be asked of a run while it is open. */
public interface Trial {
  /** The {@code outcome} label of a run that failed, and has restored the last good state. */
  String RESTORED = "restored";

  /** The step of the problem that says that another run has changed the cluster meanwhile. */
  String SUPERSEDED = "superseded";

  @SignalMethod(description = "Used by strixup to hand over the settings, or edited ones")
  void submit(TrialSpec spec);

  @SignalMethod(description = "Used by strixup apply to describe edited settings")
  void label(Map<String, String> labels);

  @SignalMethod(description = "Try again")
  void resume();

  @SignalMethod(description = "When cancelled, end without restoring the last good state")
  void leave();

  @QueryMethod(description = "Where the run stands")
  TrialStatus status();
}
