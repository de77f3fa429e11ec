package dev.strixup.runtime.settings;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses YAML into a {@link Value} of bounded size, with anchors and merges expanded. */
public final class YamlTree {
  private static final int DEEPEST = 20;
  private static final int MOST_VALUES = 20_000;
  private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");

  private int values;
  private long characters;

  private YamlTree() {}

  public static Value parse(String text) {
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(DEEPEST);
    options.setMaxAliasesForCollections(MOST_VALUES);
    StreamReader reader = new StreamReader(text);
    try {
      Node root = new Composer(new Counting(reader, options), new Plain(), options).getSingleNode();
      return root == null ? new Value.Nothing(1) : new YamlTree().convert(root, 0);
    } catch (MarkedYAMLException e) {
      throw explain(e);
    } catch (YAMLException | IllegalArgumentException e) {
      throw new Mistake(
          reader.getLine() + 1,
          String.valueOf(e.getMessage()).startsWith("Nesting")
              ? "values are nested more than " + DEEPEST + " deep"
              : "this cannot be read as YAML: " + e.getMessage(),
          "Simplify this part of the file.");
    }
  }

  /** The parser's own message quotes the line, which may hold a secret; only its cause is kept. */
  private static Mistake explain(MarkedYAMLException e) {
    String problem = String.valueOf(e.getProblem());
    String context = String.valueOf(e.getContext());
    boolean unclosed = context.contains("quoted scalar") || context.contains("simple key");
    Mark mark = unclosed || e.getProblemMark() == null ? e.getContextMark() : e.getProblemMark();
    int line = mark == null ? 1 : mark.getLine() + 1;
    if (problem.contains("(TAB)")) {
      return new Mistake(line, "YAML does not allow a tab here", "Use spaces in its place.");
    }
    if (problem.contains("another document")) {
      return new Mistake(
          line, "a second document starts here", "Describe only one cluster per file.");
    }
    return new Mistake(
        line,
        "this is not valid YAML: " + problem,
        "Check the indentation, put a space after each colon, and put quotes around a value that"
            + " holds \": \" or starts with a symbol such as @, * or %.");
  }

  private Value convert(Node node, int depth) {
    int line = node.getStartMark().getLine() + 1;
    characters += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
    if (++values > MOST_VALUES || depth > DEEPEST || characters > SourceText.MOST_BYTES) {
      throw new Mistake(
          line,
          "with its aliases expanded, the file has more than %d values, %d levels or 1 MiB"
              .formatted(MOST_VALUES, DEEPEST),
          "Use fewer values and aliases.");
    }
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      throw new Mistake(line, "tags are not supported", "Quote a value that starts with \"!\".");
    }
    if (node instanceof SequenceNode list) {
      return new Value.Items(
          list.getValue().stream().map(item -> convert(item, depth + 1)).toList(), line);
    }
    return node instanceof MappingNode mapping
        ? fields(mapping, depth, line)
        : scalar((ScalarNode) node, line);
  }

  private static Value scalar(ScalarNode node, int line) {
    String text = node.getValue();
    if (node.isPlain() && (text.isEmpty() || text.equals("~") || text.equals("null"))) {
      return new Value.Nothing(line);
    }
    if (node.isPlain() && "\u201C\u201D\u201E\u2018\u2019\u00AB".indexOf(text.charAt(0)) >= 0) {
      throw new Mistake(
          line, "the value is in typographic quotes", "Use straight quotes (\") or none.");
    }
    if (node.isPlain() && "\u2013\u2014\u2212\u2022".indexOf(text.charAt(0)) >= 0) {
      throw new Mistake(
          line, "the value starts with a typographic dash or bullet", "Type plain hyphens (-).");
    }
    Matcher invisible = INVISIBLE.matcher(text);
    if (node.isPlain() && invisible.find()) {
      throw new Mistake(
          line,
          "the line holds the invisible character U+%04X"
              .formatted(invisible.group().codePointAt(0)),
          "Type the line again.");
    }
    if (text.indexOf('\0') >= 0) {
      throw new Mistake(line, "the value holds a NUL character", "Remove it.");
    }
    return new Value.Text(text, line);
  }

  private Value fields(MappingNode mapping, int depth, int line) {
    Map<String, Value.Field> own = new LinkedHashMap<>();
    List<Value> merged = new ArrayList<>();
    for (NodeTuple tuple : mapping.getValue()) {
      if (!(convert(tuple.getKeyNode(), depth + 1) instanceof Value.Text key)) {
        throw new Mistake(line, "a key must be plain text", "Put quotes around it.");
      }
      Value value = convert(tuple.getValueNode(), depth + 1);
      if (key.text().equals("<<")) {
        merged.addAll(value instanceof Value.Items list ? list.items() : List.of(value));
        continue;
      }
      Value.Field first =
          own.putIfAbsent(key.text(), new Value.Field(key.text(), key.line(), value));
      if (first != null) {
        throw Binder.duplicate(key.text(), key.line(), first.line());
      }
    }
    for (Value source : merged) {
      if (!(source instanceof Value.Fields inherited)) {
        throw new Mistake(source.line(), "only a mapping can be merged", "Point << at a mapping.");
      }
      inherited.fields().forEach(field -> own.putIfAbsent(field.key(), field));
    }
    return new Value.Fields(List.copyOf(own.values()), line);
  }

  /** Rejects a file with too many values during parsing, before they fill the memory. */
  private static final class Counting extends ParserImpl {
    private int values;

    Counting(StreamReader reader, LoaderOptions options) {
      super(reader, options);
    }

    @Override
    public Event getEvent() {
      Event event = super.getEvent();
      if (event instanceof NodeEvent && ++values > MOST_VALUES) {
        throw new Mistake(
            event.getStartMark().getLine() + 1,
            "the file has more than " + MOST_VALUES + " values",
            "Use fewer values.");
      }
      return event;
    }
  }

  /** A resolver that does not infer the types of scalars. */
  private static final class Plain extends Resolver {
    @Override
    protected void addImplicitResolvers() {}
  }
}
