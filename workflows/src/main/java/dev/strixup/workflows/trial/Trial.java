package dev.strixup.workflows.trial;

import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import java.util.Map;

/** The signals and queries of an open run. */
public interface Trial {
  /** The {@code outcome} label of a run that failed, and has restored the last good state. */
  String RESTORED = "restored";

  /** The step name of the problem which reports that another run has changed the cluster. */
  String SUPERSEDED = "superseded";

  @SignalMethod(description = "Used by strixup to hand over the settings, or edited ones")
  void submit(TrialSpec spec);

  @SignalMethod(description = "Used by strixup apply to describe edited settings")
  void label(Map<String, String> labels);

  @SignalMethod(description = "Try again")
  void resume();

  @SignalMethod(description = "When cancelled, end without restoring the last good state")
  void leave();

  @QueryMethod(description = "The status of the run")
  TrialStatus status();
}
