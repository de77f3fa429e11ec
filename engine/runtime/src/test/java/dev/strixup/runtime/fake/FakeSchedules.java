package dev.strixup.runtime.fake;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.temporal.api.schedule.v1.Schedule;
import io.temporal.api.workflowservice.v1.CreateScheduleRequest;
import io.temporal.api.workflowservice.v1.CreateScheduleResponse;
import io.temporal.api.workflowservice.v1.DeleteScheduleRequest;
import io.temporal.api.workflowservice.v1.DeleteScheduleResponse;
import io.temporal.api.workflowservice.v1.DescribeScheduleRequest;
import io.temporal.api.workflowservice.v1.DescribeScheduleResponse;
import io.temporal.api.workflowservice.v1.PatchScheduleRequest;
import io.temporal.api.workflowservice.v1.PatchScheduleResponse;
import io.temporal.api.workflowservice.v1.UpdateScheduleRequest;
import io.temporal.api.workflowservice.v1.UpdateScheduleResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceImplBase;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The test server has no schedules, so their calls come here. These are kept, and never fire. */
final class FakeSchedules extends WorkflowServiceImplBase
    implements ClientInterceptor, AutoCloseable {
  private final Map<String, Schedule> schedules = new ConcurrentHashMap<>();
  private final InProcessService service = new InProcessService(this);

  Schedule only() {
    assertThat(schedules).hasSize(1);
    return schedules.values().iterator().next();
  }

  @Override
  public <Q, A> ClientCall<Q, A> interceptCall(
      MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
    return (method.getFullMethodName().endsWith("Schedule") ? service.channel() : next)
        .newCall(method, options);
  }

  @Override
  public void createSchedule(
      CreateScheduleRequest request, StreamObserver<CreateScheduleResponse> reply) {
    if (schedules.putIfAbsent(request.getScheduleId(), request.getSchedule()) == null) {
      InProcessService.answer(reply, CreateScheduleResponse.getDefaultInstance());
    } else {
      reply.onError(Status.ALREADY_EXISTS.asRuntimeException());
    }
  }

  @Override
  public void updateSchedule(
      UpdateScheduleRequest request, StreamObserver<UpdateScheduleResponse> reply) {
    schedules.put(request.getScheduleId(), request.getSchedule());
    InProcessService.answer(reply, UpdateScheduleResponse.getDefaultInstance());
  }

  @Override
  public void patchSchedule(
      PatchScheduleRequest request, StreamObserver<PatchScheduleResponse> reply) {
    InProcessService.answer(reply, PatchScheduleResponse.getDefaultInstance());
  }

  @Override
  public void describeSchedule(
      DescribeScheduleRequest request, StreamObserver<DescribeScheduleResponse> reply) {
    Schedule schedule = schedules.get(request.getScheduleId());
    if (schedule == null) {
      reply.onError(Status.NOT_FOUND.asRuntimeException());
      return;
    }
    DescribeScheduleResponse.Builder description =
        DescribeScheduleResponse.newBuilder().setSchedule(schedule);
    description
        .getInfoBuilder()
        .addFutureActionTimesBuilder()
        .setSeconds(
            Instant.now().getEpochSecond()
                + schedule.getSpec().getInterval(0).getInterval().getSeconds());
    InProcessService.answer(reply, description.build());
  }

  @Override
  public void deleteSchedule(
      DeleteScheduleRequest request, StreamObserver<DeleteScheduleResponse> reply) {
    schedules.remove(request.getScheduleId());
    InProcessService.answer(reply, DeleteScheduleResponse.getDefaultInstance());
  }

  @Override
  public void close() {
    service.close();
  }
}
