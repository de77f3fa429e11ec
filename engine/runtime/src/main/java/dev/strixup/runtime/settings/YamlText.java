package dev.strixup.runtime.settings;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.ImplicitTuple;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.ScalarToken;
import org.yaml.snakeyaml.tokens.Token;

/** Valid YAML, with the position of each node. Its edits keep comments and blank lines. */
final class YamlText {
  private static final String ALIAS = "!alias";
  private static final Pattern LINE = Pattern.compile("([^\r\n]*)(\r\n?|\n)");
  private static final Pattern HEADER_COMMENT = Pattern.compile("[|>]\\S*( +#[^\r\n]*)");

  private final String text;

  /** The text that the parser sees. Each character has the same position as in the original. */
  private final String parsed;

  /** The string offset of each code point. The parser's marks count code points, not chars. */
  private final int[] offsets;

  private final List<Token> tokens = new ArrayList<>();

  /** The characters that are neither comments nor the space between tokens. */
  private final BitSet content = new BitSet();

  YamlText(String text) {
    this.text = text;
    parsed = SourceText.withPlainSpaces(text);
    offsets = new int[text.codePointCount(0, text.length()) + 1];
    for (int index = 1; index < offsets.length; index++) {
      offsets[index] = text.offsetByCodePoints(offsets[index - 1], 1);
    }
    ScannerImpl scanner = new ScannerImpl(new StreamReader(parsed), new LoaderOptions());
    while (!scanner.checkToken(Token.ID.StreamEnd)) {
      add(scanner.getToken());
    }
  }

  private void add(Token token) {
    tokens.add(token);
    int start = offset(token.getStartMark());
    String typed = parsed.substring(start, offset(token.getEndMark()));
    content.set(start, start + typed.stripTrailing().length());
    Matcher header = HEADER_COMMENT.matcher(typed);
    if (token instanceof ScalarToken && header.lookingAt()) {
      content.clear(start + header.start(1), start + header.end(1));
    }
  }

  /** The line ending that a text uses first. */
  static String newline(String text) {
    Matcher line = LINE.matcher(text);
    return line.lookingAt() ? line.group(2) : "\n";
  }

  static boolean isAlias(Node node) {
    return node.getTag().getValue().equals(ALIAS);
  }

  boolean hasAliases() {
    return tokens.stream().anyMatch(token -> token.getTokenId() == Token.ID.Alias);
  }

  /** The document, in which an alias is a scalar such as {@code *name}. */
  Optional<Node> root() {
    LoaderOptions options = new LoaderOptions();
    return Optional.ofNullable(
        new Composer(new Unexpanded(parsed, options), new Resolver(), options).getSingleNode());
  }

  /** Where a node starts, including its anchor. */
  int start(Node node) {
    return offset(node.getStartMark());
  }

  /** Where a node starts, after its anchor. For a node with nothing in it, that is its end. */
  int valueStart(Node node) {
    return tokens.stream()
        .dropWhile(token -> offset(token.getStartMark()) < start(node))
        .dropWhile(
            token -> token.getTokenId() == Token.ID.Anchor || token.getTokenId() == Token.ID.Tag)
        .map(token -> Math.min(offset(token.getStartMark()), end(node)))
        .findFirst()
        .orElse(end(node));
  }

  /** Where a node ends, without the comments that follow it. */
  int end(Node node) {
    return previous(offset(node.getEndMark())) + 1;
  }

  /** The position of the last content character before the given position. */
  int previous(int at) {
    return content.previousSetBit(at - 1);
  }

  /** The position of the first content character at or after the given position. */
  int next(int at) {
    return content.nextSetBit(at);
  }

  char charAt(int at) {
    return parsed.charAt(at);
  }

  int column(int at) {
    int column = at - lineStart(at);
    return column == at && at > 0 && text.charAt(0) == '\uFEFF' ? column - 1 : column;
  }

  boolean startsLine(int at) {
    return parsed.substring(lineStart(at), at).isBlank();
  }

  boolean onOneLine(int from, int to) {
    return lineStart(from) == lineStart(to);
  }

  /** Returns a line break, followed by spaces up to the column of the given position. */
  String breakTo(int at) {
    return newline(text) + " ".repeat(column(at));
  }

  String insert(int at, String addition) {
    return text.substring(0, at) + addition + text.substring(at);
  }

  /**
   * Adds lines after the line at the given position, and after any more deeply indented comments
   * below it.
   */
  String insertLines(int after, int column, List<String> lines) {
    Matcher line = LINE.matcher(parsed).region(after, parsed.length());
    int at = line.find() ? line.end() : parsed.length();
    while (line.find() && line.group(1).matches(" {" + (column + 1) + ",}#.*")) {
      at = line.end();
    }
    StringBuilder addition = new StringBuilder();
    lines.forEach(each -> addition.append(" ".repeat(column)).append(each).append(newline(text)));
    return insert(at, addition.toString());
  }

  String appendLines(List<String> lines) {
    return insertLines(text.length(), 0, lines);
  }

  /** Replaces the content between two positions. A line that this leaves empty is removed. */
  String replace(int from, int to, String replacement) {
    int at = lineStart(from);
    StringBuilder result = new StringBuilder(text.substring(0, at));
    Matcher line = LINE.matcher(parsed).region(at, parsed.length());
    while (at < to && line.find()) {
      int last = to <= line.end(1) ? to : previous(line.end(1)) + 1;
      if (last <= at || line.group(1).isBlank()) {
        result.append(text, at, line.end());
      } else {
        String before = at <= from ? text.substring(at, from) + replacement : indent(line.group(1));
        result.append(join(before, text.substring(last, line.end(1)), line.group(2)));
      }
      at = line.end();
    }
    return result.append(text, at, text.length()).toString();
  }

  /** Removes the content between two positions, and the spaces that precede it on its line. */
  String remove(int from, int to) {
    return replace(startsLine(from) ? from : previous(from) + 1, to, "");
  }

  private static String indent(String line) {
    return line.substring(0, line.length() - line.stripLeading().length());
  }

  private static String join(String before, String after, String newline) {
    if (!SourceText.withPlainSpaces(before).isBlank()) {
      return before + after + newline;
    }
    return after.isBlank() ? "" : before + after.stripLeading() + newline;
  }

  private int lineStart(int at) {
    return Math.max(text.lastIndexOf('\n', at - 1), text.lastIndexOf('\r', at - 1)) + 1;
  }

  private int offset(Mark mark) {
    return offsets[mark.getIndex()];
  }

  /**
   * Turns aliases into scalars. Otherwise the composer would replace each alias with the anchored
   * node, which has the anchor's position.
   */
  private static final class Unexpanded extends ParserImpl {
    Unexpanded(String text, LoaderOptions options) {
      super(new StreamReader(text), options);
    }

    @Override
    public boolean checkEvent(Event.ID choice) {
      return peekEvent().is(choice);
    }

    @Override
    public Event peekEvent() {
      return unexpanded(super.peekEvent());
    }

    @Override
    public Event getEvent() {
      return unexpanded(super.getEvent());
    }

    private static Event unexpanded(Event event) {
      return event instanceof AliasEvent alias
          ? new ScalarEvent(
              null,
              ALIAS,
              new ImplicitTuple(false, false),
              "*" + alias.getAnchor(),
              alias.getStartMark(),
              alias.getEndMark(),
              ScalarStyle.PLAIN)
          : event;
    }
  }
}
