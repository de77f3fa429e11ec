package dev.strixup.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import dev.strixup.runtime.BadInput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Changes one setting in a cluster file, and keeps the rest as its owner typed it. */
public final class YamlRewrite {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  /** Each edit changes one item, so this limit is reached only if the edits misjudge the layout. */
  private static final int MOST_EDITS = 1000;

  private YamlRewrite() {}

  /**
   * Returns the text with the key at this path set to the value. Missing keys are created. A value
   * that comes from an alias or a merge is overridden at this path, and its definition is left
   * unchanged.
   *
   * @param value a string, or nested lists and maps of strings
   * @throws Mistake if the text is not valid, or the change would alter another setting
   */
  public static String set(String text, List<String> path, Object value) {
    Value wanted = Value.of(value);
    Value before = parse(text);
    Value expected = with(before, path, wanted);
    Optional<String> edited = edit(text, path, wanted);
    if (edited.isPresent() && YamlEdit.same(parse(edited.get()), expected)) {
      return edited.get();
    }
    throw refusal(text, before, path, wanted);
  }

  /**
   * Replaces a file atomically with its edited text, and keeps its encoding, byte order mark and
   * mode. A symbolic link stays, and its target is replaced.
   *
   * @throws BadInput if the file cannot be replaced, or for a {@link Mistake} from the edit
   */
  public static void rewrite(Path file, UnaryOperator<String> edit) {
    try {
      // This refuses bytes that the lenient decoding below would replace.
      SourceText.read(file);
      byte[] bytes = Files.readAllBytes(file);
      Charset charset = charset(bytes);
      String text = new String(bytes, charset);
      String mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
      String edited = mark + edit.apply(text.substring(mark.length()));
      if (!edited.equals(text)) {
        replace(file.toRealPath(), edited.getBytes(charset));
      }
    } catch (Mistake mistake) {
      throw mistake.in(file);
    } catch (IOException e) {
      String cause = e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new BadInput(
          "Cannot write " + file + ": " + cause,
          "Make the file and its folder writable, or make the change by hand.");
    }
  }

  /** Detects UTF-16 by the first byte of its byte order mark. Neither byte occurs in UTF-8. */
  private static Charset charset(byte[] bytes) {
    return switch (bytes.length == 0 ? 0 : Byte.toUnsignedInt(bytes[0])) {
      case 0xFE -> UTF_16BE;
      case 0xFF -> UTF_16LE;
      default -> UTF_8;
    };
  }

  private static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(".strixup-" + UUID.randomUUID());
    try {
      Files.copy(file, draft, COPY_ATTRIBUTES);
      Files.write(draft, content, TRUNCATE_EXISTING, SYNC);
      SourceText.read(draft);
      Files.move(draft, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Optional<String> edit(String text, List<String> path, Value wanted) {
    boolean ended = text.isEmpty() || text.endsWith("\n") || text.endsWith("\r");
    String edited = ended ? text : text + YamlText.newline(text);
    try {
      for (int edits = 0; edits < MOST_EDITS; edits++) {
        Value now = parse(edited);
        Value target = with(now, path, wanted);
        if (YamlEdit.same(now, target)) {
          return Optional.of(ended ? edited : edited.replaceFirst("(\r\n?|\n)\\z", ""));
        }
        edited = new YamlEdit(new YamlText(edited)).towards(now, target);
      }
      return Optional.empty();
    } catch (Mistake broken) {
      // For example, an edit has removed an anchor that an alias needs.
      return Optional.empty();
    }
  }

  private static Value parse(String text) {
    return YamlTree.parse(SourceText.withPlainSpaces(text));
  }

  private static Value with(Value parent, List<String> path, Value wanted) {
    if (path.isEmpty()) {
      return wanted;
    }
    String key = path.get(0);
    if (parent instanceof Value.Text || parent instanceof Value.Items) {
      throw new Mistake(
          parent.line(),
          "cannot set " + Mistake.quote(key) + " here, because this value holds no keys",
          "Replace it with: " + YamlStyle.flow(with(new Value.Nothing(0), path, wanted)));
    }
    List<Value.Field> fields = new ArrayList<>(YamlEdit.fields(parent));
    Value.Field old = find(parent, key).orElse(new Value.Field(key, 0, new Value.Nothing(0)));
    Value changed = with(old.value(), path.subList(1, path.size()), wanted);
    fields.remove(old);
    fields.add(new Value.Field(old.key(), old.line(), changed));
    return new Value.Fields(fields, parent.line());
  }

  /** Names that the user chose, such as those of models, may differ in spelling alone. */
  private static Optional<Value.Field> find(Value parent, String key) {
    return parent instanceof Value.Fields mapping
        ? YamlEdit.field(mapping, key).or(() -> mapping.find(key))
        : Optional.empty();
  }

  private static Mistake refusal(String text, Value root, List<String> path, Value wanted) {
    int line = root.line();
    Optional<Value> at = Optional.of(root);
    for (String key : path) {
      Optional<Value.Field> field = at.flatMap(parent -> find(parent, key));
      line = field.map(Value.Field::line).orElse(line);
      at = field.map(Value.Field::value);
    }
    String name = String.join(".", path);
    String byHand = "set " + name + " to " + YamlStyle.flow(wanted) + " by hand.";
    return new YamlText(text).hasAliases()
        ? new Mistake(
            line,
            "cannot change " + name + " without changing the settings that share it by an anchor",
            "Give those settings their own values in place of the alias, then " + byHand)
        : new Mistake(
            line,
            "cannot change " + name + " and keep the layout of this part of the file",
            "Open the file and " + byHand);
  }
}
