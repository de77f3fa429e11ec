package dev.strixup.runtime.settings;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strixup.api.Secret;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;

/** Describes the cluster file, from the settings records: for editors, and as a reference page. */
public record Schema(Class<?> header, SortedMap<String, Class<?>> sections, Entries entries) {

  /**
   * A key whose named entries repeat some of the sections, and take their defaults from the top.
   *
   * @param type the keys of an entry, apart from its sections
   */
  public record Entries(String key, String description, Class<?> type, List<String> sections) {}

  private static final String REPEATED =
      "The keys of the section `%s`. The top-level section gives the defaults, and then has no"
          + " required key.";

  /** A JSON Schema of the file's plain spelling. */
  public ObjectNode json() {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    root.put("$schema", "http://json-schema.org/draft-07/schema#")
        .put("title", "strixup cluster file");
    root.setAll(describe(header));
    sections.forEach(
        (name, type) -> root.withObjectProperty("properties").set(name, describe(type)));
    describeEntries(root);
    root.putObject("patternProperties").putObject("^x-");
    root.putArray("required").add("nodes");
    return root;
  }

  public String markdown() {
    StringBuilder page =
        new StringBuilder("# Settings\n\nThe output of `strixup schema --markdown`.\n");
    table(page, "Top level", header, "");
    page.append("| `%s` | map of keys |  | %s |\n".formatted(entries.key(), entries.description()));
    table(page, entries.key(), entries.type(), entries.key() + ".*.");
    for (String name : entries.sections()) {
      page.append(
          "| `%s.*.%s` | keys |  | %s |\n"
              .formatted(entries.key(), name, REPEATED.formatted(name)));
    }
    sections.forEach((name, type) -> table(page, name, type, name + "."));
    return page.toString();
  }

  /**
   * A required key may be set at the top level or in the entry, so a file with entries requires it
   * in neither place.
   */
  private void describeEntries(ObjectNode root) {
    ObjectNode properties = root.withObjectProperty("properties");
    ObjectNode entry = describe(entries.type());
    root.putObject("if").putArray("required").add(entries.key());
    ObjectNode withoutEntries = root.putObject("else").putObject("properties");
    for (String name : entries.sections()) {
      entry.withObjectProperty("properties").putObject(name).put("$ref", "#/properties/" + name);
      JsonNode required = properties.withObjectProperty(name).remove("required");
      if (required != null) {
        withoutEntries.putObject(name).set("required", required);
      }
    }
    properties
        .putObject(entries.key())
        .put("type", "object")
        .put("description", entries.description())
        .put("minProperties", 1)
        .set("additionalProperties", entry);
  }

  private static ObjectNode describe(Type type) {
    ObjectNode node = JsonNodeFactory.instance.objectNode();
    if (type instanceof ParameterizedType generic) {
      ObjectNode element = describe(element(generic));
      if (generic.getRawType() == List.class) {
        node.putArray("anyOf").add(element).addObject().put("type", "array").set("items", element);
        return node;
      }
      return generic.getRawType() == Map.class
          ? node.put("type", "object").set("additionalProperties", element)
          : element;
    }
    Class<?> plain = (Class<?>) type;
    if (plain == Secret.class) {
      node.put("type", "object")
          .put("additionalProperties", false)
          .put("minProperties", 1)
          .put("maxProperties", 1);
      List.of("file", "env")
          .forEach(
              key -> node.withObjectProperty("properties").putObject(key).put("type", "string"));
    } else if (plain.isRecord()) {
      describeRecord(Key.of(plain), node);
    } else if (plain.isEnum()) {
      Scalars.choices(plain).forEach(node.putArray("enum")::add);
    } else if (plain == String.class) {
      node.putArray("type").add("string").add("number").add("boolean");
    } else {
      node.put("type", scalar(plain));
    }
    return node;
  }

  private static void describeRecord(List<Key> keys, ObjectNode node) {
    if (Key.shorthand(keys)) {
      node.putArray("type").add("object").add("string");
    } else {
      node.put("type", "object");
    }
    node.put("additionalProperties", false);
    for (Key key : keys) {
      String byDefault = key.byDefault().isEmpty() ? "" : " Default: " + key.byDefault();
      node.withObjectProperty("properties")
          .set(key.name(), describe(key.type()).put("description", key.description() + byDefault));
      if (key.required()) {
        node.withArrayProperty("required").add(key.name());
      }
    }
  }

  private static void table(StringBuilder page, String title, Class<?> type, String prefix) {
    if (!Key.of(type).isEmpty()) {
      page.append("\n## ")
          .append(title)
          .append("\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n");
      rows(page, type, prefix);
    }
  }

  private static void rows(StringBuilder page, Class<?> type, String prefix) {
    for (Key key : Key.of(type)) {
      String byDefault =
          key.required()
              ? "required"
              : key.byDefault().isEmpty() ? "" : "`" + key.byDefault() + "`";
      page.append(
          "| `%s` | %s | %s | %s |\n"
              .formatted(
                  prefix + key.name(),
                  words(key.type()),
                  byDefault,
                  key.description().replace("|", "\\|").replace('\n', ' ')));
      Type inner = key.type();
      String path = prefix + key.name();
      while (inner instanceof ParameterizedType generic) {
        path +=
            generic.getRawType() == List.class
                ? "[]"
                : generic.getRawType() == Map.class ? ".*" : "";
        inner = element(generic);
      }
      if (inner instanceof Class<?> nested && nested.isRecord() && nested != Secret.class) {
        rows(page, nested, path + ".");
      }
    }
  }

  private static String words(Type type) {
    if (type instanceof ParameterizedType generic) {
      String container =
          generic.getRawType() == List.class
              ? "list of "
              : generic.getRawType() == Map.class ? "map of " : "";
      return container + words(element(generic));
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      return Scalars.choices(plain).stream().collect(joining("`, `", "`", "`"));
    }
    if (plain.isRecord()) {
      return plain == Secret.class ? "`{file: PATH}` or `{env: NAME}`" : "keys";
    }
    return plain == String.class ? "text" : scalar(plain);
  }

  private static String scalar(Class<?> type) {
    return switch (type.getSimpleName().toLowerCase(Locale.ROOT)) {
      case "boolean" -> "boolean";
      case "double" -> "number";
      default -> "integer";
    };
  }

  private static Type element(ParameterizedType generic) {
    Type[] arguments = generic.getActualTypeArguments();
    return arguments[arguments.length - 1];
  }
}
