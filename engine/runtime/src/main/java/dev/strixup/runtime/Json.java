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

/** JSON for the engine's own records. Never give it a bundle's class: it would keep the class. */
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

  /** Nothing if the text is not whole, or not of that type. */
  public static <T> Optional<T> parse(String text, Class<T> type) {
    try {
      return Optional.ofNullable(MAPPER.readValue(text, type));
    } catch (JacksonException unusable) {
      return Optional.empty();
    }
  }

  /** Nothing if the file is missing, or is not whole. */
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
