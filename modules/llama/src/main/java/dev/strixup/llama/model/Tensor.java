package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;

/**
 * One entry in a GGUF file's table of tensors.
 *
 * @param type ggml's number for the storage format of the values
 * @param offset the position relative to the start of the file's data
 */
record Tensor(String name, long elements, int type, long offset) {
  /** The number of values and bytes in one block of each type. */
  private static final JsonObject TYPES =
      Json.object(Command.resource(Tensor.class, "tensor-types.json")).orElseThrow();

  /**
   * Returns the tensor's size. An unknown type counts as one bit per value, so that no valid file
   * is refused.
   */
  long bytes() {
    JsonObject block = TYPES.getObject("" + type, new JsonObject());
    return elements / block.getLong("values", 8) * block.getLong("bytes", 1);
  }
}
