package dev.strixup.llama.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The header of a GGUF file: its keys, and then its table of tensors. */
final class GgufHeader {
  /** Converters write the model's shape first, and then megabytes of vocabulary. */
  static final int BYTES = 256 << 10;

  static final int MOST_LAYERS = 1024;

  static final String ARCHITECTURE = "general.architecture";
  static final String TOKENS = "tokenizer.ggml.tokens";

  private static final int MAGIC = 0x46554747;
  private static final int STRING = 8;
  private static final int ARRAY = 9;
  private static final int USUAL_ALIGNMENT = 32;

  private final ByteBuffer bytes;
  private final JsonObject keys = new JsonObject();
  private final List<Tensor> tensors = new ArrayList<>();
  private boolean complete;

  private GgufHeader(byte[] start) {
    bytes = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Parses as much of the header as the bytes contain. Empty if they are not the start of a GGUF
   * file.
   */
  static Optional<GgufHeader> parse(byte[] start) {
    GgufHeader header = new GgufHeader(start);
    if (start.length < 8 || header.bytes.getInt() != MAGIC || header.bytes.getInt() < 2) {
      return Optional.empty();
    }
    header.complete = header.readAll();
    return Optional.of(header);
  }

  /** Whether the bytes reached the end of the table of tensors. */
  boolean isComplete() {
    return complete;
  }

  /**
   * Returns the architecture's name and its integer and integer-list values, with the architecture
   * prefix removed from each key. A list of strings, such as {@link #TOKENS}, is replaced by its
   * length.
   */
  JsonObject shape() {
    JsonObject shape = new JsonObject();
    String architecture = keys.getString(ARCHITECTURE);
    if (architecture != null) {
      shape.put(ARCHITECTURE, architecture);
      if (keys.isNumber(TOKENS)) {
        shape.put(TOKENS, keys.get(TOKENS));
      }
      keys.forEach(
          (key, value) -> {
            if (key.startsWith(architecture + ".") && !(value instanceof String)) {
              shape.put(key.substring(architecture.length() + 1), value);
            }
          });
    }
    return shape;
  }

  List<Tensor> tensors() {
    return tensors;
  }

  /** Returns the number of files that the model is split into. */
  long parts() {
    return keys.getLong("split.count", 1);
  }

  /** Where the last tensor ends in the file. The header must be complete. */
  long end() {
    long alignment = Math.max(1, keys.getLong("general.alignment", USUAL_ALIGNMENT));
    long data = (bytes.position() + alignment - 1) / alignment * alignment;
    return tensors.stream().mapToLong(each -> data + each.offset() + each.bytes()).max().orElse(0);
  }

  private boolean readAll() {
    try {
      long tensorCount = bytes.getLong();
      for (long left = bytes.getLong(); left > 0; left--) {
        String key = text();
        int type = bytes.getInt();
        // The list's length follows its item type, so it can be read even if the items are cut off.
        if (key.equals(TOKENS)
            && type == ARRAY
            && bytes.remaining() >= Integer.BYTES + Long.BYTES) {
          keys.put(key, bytes.getLong(bytes.position() + Integer.BYTES));
        }
        keys.put(key, value(type));
      }
      for (long left = tensorCount; left > 0; left--) {
        tensors.add(tensor());
      }
      return true;
    } catch (BufferUnderflowException endOfWhatWasRead) {
      return false;
    }
  }

  private Tensor tensor() {
    String name = text();
    long elements = 1;
    for (int dimensions = bytes.getInt(); dimensions > 0; dimensions--) {
      elements *= bytes.getLong();
    }
    return new Tensor(name, elements, bytes.getInt(), bytes.getLong());
  }

  private Object value(int type) {
    return switch (type) {
      case STRING -> text();
      case ARRAY -> list();
      default -> number(type);
    };
  }

  /** Reads a list, and keeps its items only if it could hold one number per layer. */
  private Object list() {
    int type = bytes.getInt();
    long length = bytes.getLong();
    JsonArray items = new JsonArray();
    for (long index = 0; index < length; index++) {
      Object item = type == STRING ? text() : number(type);
      if (length <= MOST_LAYERS) {
        items.add(item);
      }
    }
    if (type == STRING) {
      return length;
    }
    return length > MOST_LAYERS ? "" : items;
  }

  private long number(int type) {
    return switch (type) {
      case 0, 1, 7 -> Byte.toUnsignedLong(bytes.get());
      case 2, 3 -> Short.toUnsignedLong(bytes.getShort());
      case 4, 5 -> Integer.toUnsignedLong(bytes.getInt());
      case 6 -> (long) bytes.getFloat();
      case 10, 11 -> bytes.getLong();
      case 12 -> (long) bytes.getDouble();
      // Nothing can be read past a value of unknown size.
      default -> throw new BufferUnderflowException();
    };
  }

  private String text() {
    long length = bytes.getLong();
    if (length < 0 || length > bytes.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] letters = new byte[(int) length];
    bytes.get(letters);
    return new String(letters, UTF_8);
  }
}
