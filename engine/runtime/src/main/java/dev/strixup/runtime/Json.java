package dev.strixup.runtime;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.lang3.function.Failable;

/**
 * Reads and writes the engine's own records as JSON. Never pass it a class from a bundle, because
 * the mapper would keep that class loaded.
 */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private Json() {}

  public static String write(Object value) {
    return Failable.get(() -> MAPPER.writeValueAsString(value));
  }

  public static String pretty(Object value) {
    return Failable.get(() -> MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value));
  }

  public static JsonNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  public static <T> T read(String text, Class<T> type) {
    return Failable.get(() -> MAPPER.readValue(text, type));
  }

  /** Returns empty if the text is incomplete or is not of the given type. */
  public static <T> Optional<T> parse(String text, Class<T> type) {
    try {
      return Optional.ofNullable(MAPPER.readValue(text, type));
    } catch (JacksonException unusable) {
      return Optional.empty();
    }
  }

  /** Returns empty if the file is missing or cannot be parsed. */
  public static <T> Optional<T> readFile(Path file, Class<T> type) {
    try {
      return Optional.ofNullable(MAPPER.readValue(Files.readAllBytes(file), type));
    } catch (NoSuchFileException | JacksonException unusable) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
