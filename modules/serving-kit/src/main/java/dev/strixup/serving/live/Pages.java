package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A server's responses, by path. A value that the server did not return is empty. */
public record Pages(JsonObject fields) {
  public static final String METRICS = "/metrics";

  /** The sum over all of a Prometheus series' labels. */
  public Optional<Double> metric(String name) {
    return part("answers", METRICS)
        .lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .map(line -> line.substring(line.lastIndexOf(' ') + 1))
        .filter(number -> number.matches("\\d+(\\.\\d+)?([eE][-+]?\\d+)?"))
        .map(Double::valueOf)
        .reduce(Double::sum);
  }

  /**
   * Returns a value from a JSON page. {@code way} is the page's path, followed by the keys and
   * indexes that lead to the value.
   */
  public <T> Optional<T> value(Class<T> type, List<?> way) {
    try {
      Optional<Object> value =
          Optional.ofNullable(JsonParser.any().from(part("answers", way.get(0).toString())));
      for (Object step : way.subList(1, way.size())) {
        value = value.flatMap(whole -> member(whole, step));
      }
      return value.filter(type::isInstance).map(type::cast);
    } catch (JsonParserException notAnswered) {
      return Optional.empty();
    }
  }

  boolean answered(String path) {
    return fields.getObject("answers", new JsonObject()).has(path);
  }

  /** Returns the server's error text for a refused request. */
  public String refusal(String path) {
    return part("refusals", path);
  }

  /** Returns the command that starts the server's container. */
  public String command() {
    return fields.getString("command", "");
  }

  /** Returns the time of the responses in seconds, on the node's monotonic clock. */
  double at() {
    return fields.getDouble("at");
  }

  private String part(String kind, String path) {
    return fields.getObject(kind, new JsonObject()).getString(path, "");
  }

  private static Optional<Object> member(Object whole, Object step) {
    if (whole instanceof List<?> items && step instanceof Integer index) {
      return index < items.size() ? Optional.ofNullable(items.get(index)) : Optional.empty();
    }
    return whole instanceof Map<?, ?> object
        ? Optional.ofNullable(object.get(step))
        : Optional.empty();
  }
}
