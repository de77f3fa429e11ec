package dev.strixup.runtime.daemon;

import static dev.strixup.runtime.fake.Recorded.assertNothingLost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.util.JsonFormat;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.fake.Recorded;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.InitialInspection;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.RunState;
import dev.strixup.workflows.Status;
import io.temporal.api.common.v1.Payload;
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
  private static final Path SAMPLES = Recorded.RELEASE.resolve("payloads");
  private final DataConverter converter = TemporalService.converter();

  static List<Map.Entry<String, Class<?>>> payloads() {
    return List.of(
        Map.entry("awaited", Awaited.class),
        Map.entry("call", Call.class),
        Map.entry("outcome", Outcome.class),
        Map.entry("plan", Plan.class),
        Map.entry("run-state", RunState.class),
        Map.entry("status", Status.class),
        Map.entry("sweep", InitialInspection.class));
  }

  @ParameterizedTest
  @MethodSource("payloads")
  void aPayloadOfTheReleaseIsReadWhole(Map.Entry<String, Class<?>> payload) throws IOException {
    assertThat(Files.readAllLines(SAMPLES.resolve(payload.getKey() + ".jsonl")))
        .isNotEmpty()
        .allSatisfy(stored -> assertNothingLost(stored, rewritten(stored, payload.getValue())));
  }

  @Test
  void aManifestOfTheReleaseIsReadWhole() throws IOException {
    String stored = Files.readString(SAMPLES.resolve("manifest.jsonl"));
    assertNothingLost(stored, Json.write(Json.read(stored, Cluster.class)));
  }

  @Test
  void aCompressedCallOfTheReleaseIsRead() throws IOException {
    Payload.Builder packed = Payload.newBuilder();
    JsonFormat.parser().merge(Files.readString(SAMPLES.resolve("compressed-call.json")), packed);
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
