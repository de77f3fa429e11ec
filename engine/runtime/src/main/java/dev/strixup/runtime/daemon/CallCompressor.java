package dev.strixup.runtime.daemon;

import dev.strixup.workflows.Call;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.converter.PayloadConverter;
import io.temporal.payload.codec.PayloadCodec;
import io.temporal.payload.codec.ZlibPayloadCodec;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;

/**
 * Compresses the calls of a large cluster. Each call carries every node's facts, so one step's
 * calls to 64 nodes would exceed gRPC's 4 MB limit. Smaller calls stay readable in the UI.
 */
record CallCompressor(PayloadConverter json) implements PayloadConverter {
  private static final int MOST_PLAIN_FACTS = 48;
  private static final PayloadCodec ZLIB = new ZlibPayloadCodec();

  @Override
  public String getEncodingType() {
    return "binary/zlib";
  }

  @Override
  public Optional<Payload> toData(Object value) {
    return value instanceof Call call && call.facts().size() > MOST_PLAIN_FACTS
        ? json.toData(call).map(plain -> ZLIB.encode(List.of(plain)).get(0))
        : Optional.empty();
  }

  @Override
  public <T> T fromData(Payload packed, Class<T> type, Type genericType) {
    return json.fromData(ZLIB.decode(List.of(packed)).get(0), type, genericType);
  }
}
