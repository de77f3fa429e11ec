package dev.strixup.runtime.worker;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Secrets;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.Failures;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.ClusterRun;
import io.temporal.activity.Activity;
import io.temporal.client.ActivityCompletionException;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiFunction;

/** Runs an activity's request to the head's server, with a heartbeat and the run's logins. */
record HeadCalls(KeptLogins logins, Leases leases, ScheduledExecutorService timer) {
  static final String SEE = "See strixup status and strixup logs, then try again.";

  /** The largest models load for about a quarter of an hour. */
  private static final Duration LONGEST_RESTART = Duration.ofMinutes(30);

  /** Whether the current activity belongs to a run, rather than to a standalone benchmark. */
  static boolean isOfRun() {
    return Activity.getExecutionContext().getInfo().getWorkflowType().equals(ClusterRun.TYPE);
  }

  /** Runs the request once, while renewing the run's lease. A standalone benchmark has no lease. */
  <T> T once(Manifest manifest, BiFunction<ClusterAccess, Heartbeat, T> question) {
    String run = isOfRun() ? Activity.getExecutionContext().getInfo().getWorkflowRunId() : "";
    return reading(
        manifest,
        (access, heartbeat) ->
            leases.renewing(access, run, () -> question.apply(access, heartbeat)));
  }

  /** Runs the request once, without renewing a lease. */
  <T> T reading(Manifest manifest, BiFunction<ClusterAccess, Heartbeat, T> question) {
    String head = manifest.cluster().nodeNames().get(0);
    try (Heartbeat heartbeat = new Heartbeat(Activity.getExecutionContext(), head, timer)) {
      return logins.during(
          manifest,
          access -> {
            heartbeat.blank(access.secrets());
            return question.apply(access, heartbeat);
          });
    }
  }

  /**
   * Retries the request while a node is unreachable or the server is restarting. The request
   * signals the latter by returning empty.
   */
  <T> T patiently(
      Manifest manifest,
      String module,
      BiFunction<ClusterAccess, Heartbeat, Optional<T>> question) {
    return once(
        manifest,
        (access, heartbeat) -> {
          while (true) {
            try {
              Optional<T> answer = question.apply(access, heartbeat);
              if (answer.isPresent()) {
                return answer.get();
              }
              heartbeat.away("The server does not answer");
            } catch (ConnectionLost | Refusal away) {
              heartbeat.away(StepErrors.explain(away, "").problem());
            } catch (ActivityCompletionException | CancellationException calledOff) {
              throw calledOff;
            } catch (RuntimeException | LinkageError thrown) {
              throw failure(StepErrors.explain(thrown, module), access);
            }
            if (heartbeat.waited().compareTo(LONGEST_RESTART) > 0) {
              throw failure(new Problem("The server has not come back", "", SEE), access);
            }
            heartbeat.sleep(KeptLogins.REFUSAL_PAUSE);
          }
        });
  }

  private static ApplicationFailure failure(Problem raw, ClusterAccess access) {
    Secrets secrets = access.secrets();
    StoredProblem problem =
        new StoredProblem(
            access.cluster().nodeNames().get(0),
            "bench",
            secrets.redact(raw.problem()),
            secrets.redact(raw.evidence()),
            secrets.redact(raw.remedy()));
    return Failures.of(problem, "Failed");
  }
}
