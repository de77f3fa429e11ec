package dev.strixup.runtime.daemon;

import static dev.strixup.runtime.fake.Recorded.assertNothingLost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.util.JsonFormat;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.fake.Recorded;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.BenchResult;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.trial.TrialStatus;
import dev.strixup.workflows.watch.WatchCalls;
import io.temporal.api.common.v1.Payload;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.history.v1.WorkflowExecutionStartedEventAttributes;
import io.temporal.common.converter.DataConverter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The samples set every field, and between them hold every enum constant and kind of finding. */
class StoredPayloadsTest {
  private static final Path FIRST = Recorded.RELEASE.resolve("payloads");
  private static final Path SECOND = Recorded.SECOND_RELEASE.resolve("payloads");
  private final DataConverter converter = TemporalService.converter();

  static List<Map.Entry<Path, Class<?>>> payloads() {
    return List.of(
        Map.entry(FIRST.resolve("awaited.jsonl"), Awaited.class),
        Map.entry(FIRST.resolve("call.jsonl"), Call.class),
        Map.entry(FIRST.resolve("outcome.jsonl"), Outcome.class),
        Map.entry(FIRST.resolve("plan.jsonl"), Plan.class),
        Map.entry(FIRST.resolve("run-state.jsonl"), RunState.class),
        Map.entry(FIRST.resolve("status.jsonl"), Status.class),
        Map.entry(FIRST.resolve("sweep.jsonl"), InitialInspection.class),
        Map.entry(SECOND.resolve("awaited.jsonl"), Awaited.class),
        Map.entry(SECOND.resolve("bench-plan.jsonl"), BenchPlan.class),
        Map.entry(SECOND.resolve("bench-result.jsonl"), BenchResult.class),
        Map.entry(SECOND.resolve("outcome.jsonl"), Outcome.class),
        Map.entry(SECOND.resolve("trial-order.jsonl"), TrialSpec.class),
        Map.entry(SECOND.resolve("trial-stage.jsonl"), TrialSpec.Stage.class),
        Map.entry(SECOND.resolve("trial-status.jsonl"), TrialStatus.class),
        Map.entry(SECOND.resolve("watch-look.jsonl"), WatchCalls.Look.class));
  }

  static List<Path> manifests() {
    return List.of(FIRST.resolve("manifest.jsonl"), SECOND.resolve("manifest.jsonl"));
  }

  @ParameterizedTest
  @MethodSource("payloads")
  void aPayloadOfAReleaseIsReadWhole(Map.Entry<Path, Class<?>> payload) throws IOException {
    assertThat(Files.readAllLines(payload.getKey()))
        .isNotEmpty()
        .allSatisfy(stored -> assertNothingLost(stored, rewritten(stored, payload.getValue())));
  }

  /**
   * Only a chore's kind is dropped, since the plan's entries imply it. The samples also give a
   * run's own fields to the states within a manifest, which the release never did.
   */
  @ParameterizedTest
  @MethodSource("manifests")
  void aManifestOfAReleaseIsReadWhole(Path samples) throws IOException {
    assertThat(Files.readAllLines(samples))
        .isNotEmpty()
        .allSatisfy(
            stored -> {
              JsonNode expected = Json.read(stored, JsonNode.class);
              if (expected.get("chore") instanceof ObjectNode chore) {
                chore.remove("kind");
              }
              for (JsonNode state : expected.findParents("sections")) {
                if (!state.equals(expected)) {
                  ((ObjectNode) state).remove(List.of("onTrial", "chore"));
                }
              }
              assertNothingLost(expected.toString(), Json.write(Json.read(stored, Manifest.class)));
            });
  }

  /** A signature is checked against the re-serialised JSON, so no field may be added or moved. */
  @Test
  void theReleasesTrialInFlightStillHasAValidSignature() throws IOException {
    List<HistoryEvent> events = Recorded.history("93d5bf6-trial-in-flight.json.gz").getEvents();
    WorkflowExecutionStartedEventAttributes start =
        events.get(0).getWorkflowExecutionStartedEventAttributes();
    List<TrialSpec> specs =
        events.stream()
            .map(HistoryEvent::getWorkflowExecutionSignaledEventAttributes)
            .filter(signal -> signal.getSignalName().equals("submit"))
            .map(signal -> first(signal.getInput(), TrialSpec.class))
            .toList();

    assertThat(specs)
        .isNotEmpty()
        .allSatisfy(
            spec ->
                assertThat(
                        signatures().spec("attic:trial", start.getOriginalExecutionRunId(), spec))
                    .isEqualTo(spec.seal()));
  }

  @Test
  void theReleasesBenchPlanStillHasAValidSignature() throws IOException {
    HistoryEvent start = Recorded.history("93d5bf6-bench.json.gz").getEvents().get(0);
    BenchPlan plan =
        first(start.getWorkflowExecutionStartedEventAttributes().getInput(), BenchPlan.class);

    assertThat(signatures().bench(plan)).isEqualTo(plan.seal());
  }

  private static Signatures signatures() throws IOException {
    return new Signatures(Files.readString(Recorded.SECOND_RELEASE.resolve("state/key")).strip());
  }

  private <T> T first(Payloads payloads, Class<T> type) {
    return converter.fromPayload(payloads.getPayloads(0), type, type);
  }

  @Test
  void aCompressedCallOfTheReleaseIsRead() throws IOException {
    Payload.Builder packed = Payload.newBuilder();
    JsonFormat.parser().merge(Files.readString(FIRST.resolve("compressed-call.json")), packed);
    Call call = converter.fromPayload(packed.build(), Call.class, Call.class);
    assertThat(call.facts()).hasSize(64);
    assertThat(call.facts().get(63).values()).containsEntry("address", "192.168.100.63");
  }

  @Test
  void aFieldThatIsNoLongerKnownIsNoticed() {
    String stored = "{\"steps\":[{\"id\":\"a.b\",\"follows\":[]}]}";
    assertThatThrownBy(() -> assertNothingLost(stored, rewritten(stored, Plan.class)))
        .hasMessageContaining("/steps/0/follows");
  }

  private String rewritten(String json, Class<?> type) {
    Payload stored =
        Payload.newBuilder()
            .putMetadata("encoding", ByteString.copyFromUtf8("json/plain"))
            .setData(ByteString.copyFromUtf8(json))
            .build();
    Object read = converter.fromPayload(stored, type, type);
    return converter.toPayload(read).orElseThrow().getData().toStringUtf8();
  }
}
