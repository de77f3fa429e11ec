package dev.strixup.runtime.settings;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random values are set in files of random layout. */
class YamlRewritePropertyTest {
  private static final List<String> KEYS = List.of("a", "b", "c", "d");
  private static final List<String> TYPED = List.of("x", "-ub", "1", "'x'", "\"y # z\"", "🦉");
  private static final List<String> WORDS =
      List.of(
          "x", "-ub", "1", "", " ", "-", "- a", "null", "~", "a: b", "a:", "a #b", "*a", "&a", "[",
          "a, b", "it's", "\"", "\\", "$1", "a\nb", "\t", "\u00A0", "\u2028", "\u2014", "🦉",
          "---");
  private static final Pattern COMMENT = Pattern.compile("# note \\d+");

  @Test
  void theValueIsSetAndAllElseStays() {
    for (int seed = 0; seed < Integer.getInteger("seeds", 2000); seed++) {
      Generator generator = new Generator(seed);
      String before = generator.file();
      List<String> path = generator.path(YamlTree.parse(before));
      Object value = generator.value(2);
      String description = "seed %d: %s = %s in%n%s%n".formatted(seed, path, value, before);
      try {
        check(before, path, value);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(description + e.getMessage(), e);
      }
    }
  }

  private static void check(String before, List<String> path, Object value) {
    String after = YamlRewrite.set(before, path, value);

    assertThat(YamlTree.parse(after).plain())
        .isEqualTo(with(YamlTree.parse(before).plain(), path, value));
    assertThat(comments(after)).isEqualTo(comments(before));
    assertThat(after.lines().filter(String::isEmpty).count())
        .isEqualTo(before.lines().filter(String::isEmpty).count());
    String newline = YamlText.newline(before);
    assertThat(YamlRewrite.set(before.stripTrailing(), path, value) + newline).isEqualTo(after);
    assertThat(after).doesNotContainPattern(before.contains("\r") ? "(?<!\r)\n" : "\r");
    assertThat(YamlRewrite.set(after, path, value)).isEqualTo(after);
    for (String section : before.split("(?m)^(?=[a-d]:)", -1)) {
      if (!section.startsWith(path.get(0))) {
        // A new key goes before the comments that end the file.
        assertThat(after).contains(section.replaceFirst("(?m)(^ *(#.*)?\\R)*\\z", ""));
      }
    }
  }

  private static List<String> comments(String text) {
    return COMMENT.matcher(text).results().map(MatchResult::group).toList();
  }

  private static Object with(Object parent, List<String> path, Object value) {
    if (path.isEmpty()) {
      return value;
    }
    Map<Object, Object> map = new LinkedHashMap<>((Map<?, ?>) parent);
    Object child = map.getOrDefault(path.get(0), Map.of());
    map.put(path.get(0), with(child, path.subList(1, path.size()), value));
    return map;
  }

  private static final class Generator {
    private final Random random;
    private final String step;
    private int comments;

    Generator(int seed) {
      random = new Random(seed * 7919L);
      step = " ".repeat(1 + random.nextInt(4));
    }

    String file() {
      String text = "shared: &shared {a: {b: 1}, c: [x]}\n" + mapping("", 3);
      text = text.stripTrailing() + "\n";
      return random.nextBoolean() ? text : text.replace("\n", "\r\n");
    }

    /** Returns a random path that passes only through mappings and missing keys. */
    List<String> path(Value root) {
      List<String> path = new ArrayList<>();
      Object at = root.plain();
      while (at instanceof Map<?, ?> map && (path.isEmpty() || random.nextInt(3) > 0)) {
        String key = pick(KEYS);
        path.add(key);
        at = map.containsKey(key) ? map.get(key) : path.size() < 4 ? Map.of() : "";
      }
      return path;
    }

    Object value(int depth) {
      int kind = depth == 0 ? 0 : random.nextInt(3);
      if (kind == 0) {
        return pick(random.nextBoolean() ? WORDS : WORDS.subList(0, 3));
      }
      if (kind == 1) {
        return Stream.generate(() -> value(random.nextInt(depth)))
            .limit(random.nextInt(5))
            .toList();
      }
      Map<String, Object> map = new LinkedHashMap<>();
      keys(0).forEach(key -> map.put(random.nextInt(9) == 0 ? pick(WORDS) : key, value(depth - 1)));
      return map;
    }

    private String mapping(String indent, int depth) {
      String merge = random.nextInt(8) == 0 ? indent + "<<: *shared" + end(indent) : "";
      return merge
          + keys(1).map(key -> indent + key + ":" + block(indent, depth - 1)).collect(joining());
    }

    private String block(String indent, int depth) {
      return switch (random.nextInt(depth == 0 ? 5 : 10)) {
        case 0 -> end(indent);
        case 1 -> " >-" + comment() + "\n" + indent + "     x\n" + indent + "     y\n";
        case 2, 3, 4 -> " " + flow(indent, depth) + end(indent);
        case 5, 6 -> end(indent) + list(random.nextBoolean() ? indent : indent + step, depth);
        default -> end(indent) + mapping(indent + step, depth);
      };
    }

    private String list(String indent, int depth) {
      return IntStream.rangeClosed(0, random.nextInt(4))
          .mapToObj(
              index ->
                  random.nextInt(4) == 0
                      ? indent + "- " + mapping(indent + "  ", 1).stripLeading()
                      : indent + "- " + flow(indent, depth - 1) + end(indent))
          .collect(joining());
    }

    private String flow(String indent, int depth) {
      int kind = depth == 0 ? 0 : random.nextInt(4);
      if (kind < 2) {
        return random.nextInt(6) == 0 ? "*shared" : pick(TYPED);
      }
      List<String> keys = keys(0).toList();
      boolean tall = random.nextInt(3) == 0;
      StringBuilder text = new StringBuilder(kind == 2 ? "[" : "{");
      for (int index = 0; index < keys.size(); index++) {
        text.append(tall ? end(indent) + indent + "  " : pick(List.of("", " ")));
        text.append(kind == 2 ? "" : keys.get(index) + ": ").append(flow(indent, depth - 1));
        text.append(index < keys.size() - 1 || random.nextInt(4) == 0 ? "," : "");
      }
      return text + (tall ? end(indent) + indent + " " : "") + (kind == 2 ? "]" : "}");
    }

    private String end(String indent) {
      String line = comment() + "\n" + (random.nextInt(6) == 0 ? "\n" : "");
      return random.nextInt(6) == 0 ? line + indent + "# note " + comments++ + "\n" : line;
    }

    private String comment() {
      return random.nextInt(3) == 0 ? "  # note " + comments++ : "";
    }

    private Stream<String> keys(int least) {
      return KEYS.stream().skip(random.nextInt(2)).limit(least + (long) random.nextInt(4));
    }

    private String pick(List<String> choices) {
      return choices.get(random.nextInt(choices.size()));
    }
  }
}
