package dev.strixup.serving.live;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a server has answered, by path. Whatever it has not said is empty. */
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

  /** A value in a page of JSON: the page's path, then the keys and indexes that lead to it. */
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

  /** The words with which the server refused a request. */
  public String refusal(String path) {
    return part("refusals", path);
  }

  /** What starts the server's container. */
  public String command() {
    return fields.getString("command", "");
  }

  /** Seconds, on the node's steady clock. */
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
