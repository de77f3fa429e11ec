package dev.strixup.runtime.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.text.similarity.LongestCommonSubsequence;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.nodes.CollectionNode;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Finds the first difference between a text's current value and its target value, and makes one
 * small edit there. Unchanged items are never rewritten, so they keep their quotes and comments.
 */
final class YamlEdit {
  private static final String MERGE = "<<";
  private static final int USUAL_STEP = 2;

  private final YamlText text;
  private final Optional<Node> root;

  /** The number of columns by which the text indents a nested mapping. */
  private final int step;

  YamlEdit(YamlText text) {
    this.text = text;
    root = text.root().filter(MappingNode.class::isInstance);
    step =
        root.stream()
            .flatMap(top -> ((MappingNode) top).getValue().stream())
            .filter(entry -> entry.getValueNode() instanceof MappingNode inner && !isFlow(inner))
            .map(entry -> column(entry.getValueNode()) - column(entry.getKeyNode()))
            .filter(columns -> columns > 0)
            .findFirst()
            .orElse(USUAL_STEP);
  }

  /** Whether two values are equal, ignoring line numbers and the order of keys. */
  static boolean same(Value one, Value other) {
    if (one instanceof Value.Items left && other instanceof Value.Items right) {
      return left.items().size() == right.items().size()
          && firstDifference(left.items(), right.items()) == left.items().size();
    }
    if (one instanceof Value.Fields left && other instanceof Value.Fields right) {
      return left.fields().size() == right.fields().size()
          && left.fields().stream().allMatch(field -> holds(right, field));
    }
    return one.getClass() == other.getClass() && one.plain().equals(other.plain());
  }

  static List<Value.Field> fields(Value value) {
    return value instanceof Value.Fields mapping ? mapping.fields() : List.of();
  }

  /** Returns the field whose key has exactly this spelling. */
  static Optional<Value.Field> field(Value value, String key) {
    return fields(value).stream().filter(field -> field.key().equals(key)).findFirst();
  }

  /**
   * Returns the text after one edit towards the target. {@code now} is the text's current value.
   */
  String towards(Value now, Value target) {
    return root.map(top -> inMapping((MappingNode) top, now, target))
        .orElseGet(() -> text.appendLines(YamlStyle.block(fields(target), step)));
  }

  private String change(CollectionNode<?> parent, Node node, Value now, Value target) {
    if (node instanceof MappingNode mapping && !fields(target).isEmpty()) {
      return inMapping(mapping, now, target);
    }
    if (node instanceof SequenceNode list
        && now instanceof Value.Items items
        && target instanceof Value.Items wanted
        && !wanted.items().isEmpty()) {
      return inList(list, items.items(), wanted.items());
    }
    int start = text.valueStart(node);
    int end = text.end(node);
    boolean asBlock = !isFlow(parent) && !fields(target).isEmpty();
    if (YamlText.isAlias(node) && canMerge(now, target)) {
      String merge = MERGE + ": " + ((ScalarNode) node).getValue();
      if (!asBlock) {
        return text.replace(start, end, "{" + merge + "}");
      }
      return new YamlText(text.remove(start, end))
          .insertLines(text.previous(start), column(parent) + step, List.of(merge));
    }
    // The new value starts at a different position, so remove the old one and let the next edit
    // write the new one.
    if (start < end && (asBlock || (node instanceof CollectionNode<?> old && !isFlow(old)))) {
      return text.remove(start, end);
    }
    if (asBlock) {
      return text.insertLines(end, column(parent) + step, YamlStyle.block(fields(target), step));
    }
    String value = YamlStyle.inline(target, isFlow(parent), quotes(node));
    if (start < end) {
      return text.replace(start, end, value);
    }
    // In a flow mapping, a key may lack its colon too.
    boolean bare = isFlow(parent) && node.getAnchor() == null && text.charAt(end - 1) != ':';
    return text.insert(end, (bare ? ": " : " ") + value);
  }

  private String inMapping(MappingNode mapping, Value now, Value target) {
    for (Value.Field wanted : fields(target)) {
      if (holds(now, wanted)) {
        continue;
      }
      Optional<NodeTuple> own = entry(mapping, wanted.key());
      if (own.isPresent()) {
        Value old = field(now, wanted.key()).orElseThrow().value();
        return change(mapping, own.get().getValueNode(), old, wanted.value());
      }
      if (!isFlow(mapping)) {
        List<String> lines = YamlStyle.block(List.of(wanted), step);
        return text.insertLines(text.end(mapping), column(mapping), lines);
      }
      Optional<Integer> last =
          mapping.getValue().stream().map(each -> text.start(each.getKeyNode())).reduce(Math::max);
      return appendToFlow(mapping, last, YamlStyle.flowEntry(wanted));
    }
    NodeTuple surplus =
        fields(now).stream()
            .filter(old -> field(target, old.key()).isEmpty())
            .flatMap(old -> entry(mapping, old.key()).stream())
            .findFirst()
            .or(() -> entry(mapping, MERGE))
            .orElseThrow(() -> new Mistake(now.line(), "a key is an alias", "Write it out."));
    return remove(mapping, text.start(surplus.getKeyNode()), text.end(surplus.getValueNode()));
  }

  private String inList(SequenceNode list, List<Value> now, List<Value> target) {
    List<Node> nodes = list.getValue();
    int index = firstDifference(now, target);
    if (index < now.size()) {
      Node node = nodes.get(index);
      int kept = inCommon(now, index, target, index);
      if (index < target.size() && inCommon(now, index + 1, target, index + 1) == kept) {
        return change(list, node, now.get(index), target.get(index));
      }
      if (inCommon(now, index + 1, target, index) == kept) {
        int start = isFlow(list) ? text.start(node) : text.previous(text.start(node));
        return remove(list, start, text.end(node));
      }
    }
    List<ScalarStyle> styles = nodes.stream().map(YamlEdit::quotes).distinct().toList();
    ScalarStyle style = styles.size() == 1 ? styles.get(0) : ScalarStyle.PLAIN;
    String item = YamlStyle.inline(target.get(index), isFlow(list), style);
    if (!isFlow(list)) {
      int dash = text.valueStart(list);
      return index == 0
          ? text.insert(dash, "- " + item + text.breakTo(dash))
          : text.insertLines(text.end(nodes.get(index - 1)), column(list), List.of("- " + item));
    }
    if (index == nodes.size()) {
      return appendToFlow(list, nodes.stream().map(text::start).reduce(Math::max), item);
    }
    int at = text.start(nodes.get(index));
    return text.insert(at, item + "," + (text.startsLine(at) ? text.breakTo(at) : " "));
  }

  /** {@code last} is where the last entry starts. */
  private String appendToFlow(Node collection, Optional<Integer> last, String entry) {
    int bracket = text.end(collection) - 1;
    int end = text.previous(bracket) + 1;
    if (last.isEmpty()) {
      return text.insert(end, entry);
    }
    boolean trailingComma = text.charAt(end - 1) == ',';
    if (text.onOneLine(end, bracket) || !text.startsLine(last.get())) {
      return text.insert(end, trailingComma ? " " + entry + "," : ", " + entry);
    }
    int column = text.column(last.get());
    return trailingComma
        ? text.insertLines(end, column, List.of(entry + ","))
        : new YamlText(text.insert(end, ",")).insertLines(end, column, List.of(entry));
  }

  private String remove(CollectionNode<?> parent, int start, int end) {
    int comma = text.next(end);
    if (isFlow(parent) && text.charAt(comma) == ',') {
      int following = text.next(comma + 1);
      return text.onOneLine(comma, following)
          ? text.replace(start, following, "")
          : text.remove(start, comma + 1);
    }
    int before = text.previous(start);
    return text.remove(isFlow(parent) && text.charAt(before) == ',' ? before : start, end);
  }

  private int column(Node node) {
    return text.column(text.valueStart(node));
  }

  private static boolean isFlow(CollectionNode<?> node) {
    return node.getFlowStyle() == FlowStyle.FLOW;
  }

  private static ScalarStyle quotes(Node node) {
    return node instanceof ScalarNode scalar ? scalar.getScalarStyle() : ScalarStyle.PLAIN;
  }

  private static Optional<NodeTuple> entry(MappingNode mapping, String key) {
    return mapping.getValue().stream()
        .filter(entry -> entry.getKeyNode() instanceof ScalarNode own && own.getValue().equals(key))
        .findFirst();
  }

  private static boolean holds(Value mapping, Value.Field wanted) {
    return field(mapping, wanted.key())
        .filter(own -> same(own.value(), wanted.value()))
        .isPresent();
  }

  /** Whether merging {@code base} adds only keys that the target has. */
  private static boolean canMerge(Value base, Value target) {
    return !fields(base).isEmpty()
        && fields(base).stream().allMatch(each -> field(target, each.key()).isPresent());
  }

  private static int firstDifference(List<Value> one, List<Value> other) {
    int shorter = Math.min(one.size(), other.size());
    return IntStream.range(0, shorter)
        .filter(index -> !same(one.get(index), other.get(index)))
        .findFirst()
        .orElse(shorter);
  }

  /** How many items can stay if one list's tail is edited into the other's. */
  private static int inCommon(List<Value> one, int from, List<Value> other, int otherFrom) {
    List<Object> alphabet = new ArrayList<>();
    return new LongestCommonSubsequence()
        .apply(letters(one, from, alphabet), letters(other, otherFrom, alphabet));
  }

  /** The library compares strings, so each distinct item gets a letter. */
  private static String letters(List<Value> items, int from, List<Object> alphabet) {
    StringBuilder letters = new StringBuilder();
    for (Value item : items.subList(from, items.size())) {
      alphabet.add(item.plain());
      letters.append((char) alphabet.indexOf(item.plain()));
    }
    return letters.toString();
  }
}
