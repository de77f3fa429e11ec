package dev.strixup.runtime.runs;

import dev.strixup.runtime.Home;
import dev.strixup.workflows.Timeouts;
import dev.strixup.workflows.watch.Watch;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.api.workflowservice.v1.DeleteWorkflowExecutionRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleActionResult;
import io.temporal.client.schedules.ScheduleActionStartWorkflow;
import io.temporal.client.schedules.ScheduleAlreadyRunningException;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import io.temporal.client.schedules.ScheduleDescription;
import io.temporal.client.schedules.ScheduleException;
import io.temporal.client.schedules.ScheduleIntervalSpec;
import io.temporal.client.schedules.ScheduleOptions;
import io.temporal.client.schedules.SchedulePolicy;
import io.temporal.client.schedules.ScheduleSpec;
import io.temporal.client.schedules.ScheduleState;
import io.temporal.client.schedules.ScheduleUpdate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The Temporal schedule that starts a cluster's checks. */
public record WatchSchedule(WorkflowClient client, Home home, String cluster) {
  private static final int CHECKS_KEPT = 20;

  /**
   * The schedule's current state.
   *
   * @param checkingSince when the check that is running began, if one is
   */
  public record State(boolean paused, Optional<Instant> checkingSince) {}

  /**
   * Returns a queue for this state folder alone, because only its worker knows what to check.
   * Workers of the same owner do not share it.
   */
  public static String taskQueue(Home home) {
    return "strixup-watch-" + home.id();
  }

  /** Makes or changes the schedule, resumes it if it is paused, and starts a check at once. */
  public void set(Duration every) {
    Schedule schedule =
        Schedule.newBuilder()
            .setAction(
                ScheduleActionStartWorkflow.newBuilder()
                    .setWorkflowType(Watch.TYPE)
                    .setArguments(cluster)
                    .setOptions(
                        WorkflowOptions.newBuilder()
                            .setWorkflowId(checkId())
                            .setTaskQueue(taskQueue(home))
                            .setWorkflowTaskTimeout(Timeouts.DECISION)
                            .build())
                    .build())
            .setSpec(
                ScheduleSpec.newBuilder()
                    .setIntervals(List.of(new ScheduleIntervalSpec(every)))
                    .build())
            .setState(ScheduleState.newBuilder().setPaused(false).build())
            // Of the checks missed while the controller was off, only the last is run.
            .setPolicy(
                SchedulePolicy.newBuilder()
                    .setOverlap(ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_SKIP)
                    .setCatchupWindow(every)
                    .build())
            .build();
    try {
      schedules().createSchedule(id(), schedule, ScheduleOptions.newBuilder().build());
    } catch (ScheduleAlreadyRunningException exists) {
      schedules().getHandle(id()).update(before -> new ScheduleUpdate(schedule));
    }
    schedules().getHandle(id()).trigger(ScheduleOverlapPolicy.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE);
  }

  public void remove() {
    unlessGone(() -> schedules().getHandle(id()).delete());
  }

  /** Returns empty if there is no schedule. */
  public Optional<State> state() {
    try {
      ScheduleDescription now = schedules().getHandle(id()).describe();
      Optional<Instant> checkingSince =
          now.getInfo().getRecentActions().stream()
              .map(ScheduleActionResult::getStartedAt)
              .max(Comparator.naturalOrder())
              .filter(latest -> !now.getInfo().getRunningActions().isEmpty());
      ScheduleState state = now.getSchedule().getState();
      return Optional.of(new State(state != null && state.isPaused(), checkingSince));
    } catch (ScheduleException failed) {
      if (isGone(failed)) {
        return Optional.empty();
      }
      throw failed;
    }
  }

  /**
   * Deletes old checks and old executions of the schedule, which is a workflow too. The server
   * would otherwise keep every history for over a year.
   */
  public void tidy() {
    delete(
        "(WorkflowId STARTS_WITH '%s' OR WorkflowId STARTS_WITH '%s') AND TaskQueue = '%s'"
            .formatted(checkId(), id(), taskQueue(home)),
        CHECKS_KEPT);
    delete(
        "TemporalNamespaceDivision = 'TemporalScheduler' AND WorkflowId = 'temporal-sys-scheduler:%s'"
            .formatted(id()),
        0);
  }

  private void delete(String query, int kept) {
    DeleteWorkflowExecutionRequest.Builder request =
        DeleteWorkflowExecutionRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace());
    client
        .listExecutions(query + " AND ExecutionStatus != 'Running'")
        .sorted(Comparator.comparing(WorkflowExecutionMetadata::getStartTime).reversed())
        .skip(kept)
        .map(old -> request.setWorkflowExecution(old.getExecution()).build())
        .forEach(
            old ->
                unlessGone(
                    () ->
                        client
                            .getWorkflowServiceStubs()
                            .blockingStub()
                            .deleteWorkflowExecution(old)));
  }

  private static void unlessGone(Runnable order) {
    try {
      order.run();
    } catch (ScheduleException | StatusRuntimeException failed) {
      if (!isGone(failed)) {
        throw failed;
      }
    }
  }

  private static boolean isGone(Throwable failed) {
    return Status.fromThrowable(failed).getCode() == Status.Code.NOT_FOUND;
  }

  /**
   * The schedule appends the time to this id. In strixup 0.1.0, a check's id began with the
   * schedule's id.
   */
  private String checkId() {
    return cluster + "/check";
  }

  private String id() {
    return Watch.id(cluster);
  }

  private ScheduleClient schedules() {
    return ScheduleClient.newInstance(
        client.getWorkflowServiceStubs(),
        ScheduleClientOptions.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .build());
  }
}
