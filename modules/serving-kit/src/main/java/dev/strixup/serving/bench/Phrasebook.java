package dev.strixup.serving.bench;

import dev.strixup.api.Command;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes varied text from the rules in {@code chat-tasks.txt} and {@code chat-filler.txt}. The same
 * arguments and calls always give the same text.
 *
 * <p>A rule is a line {@code [name]} and then its choices, one on each line or separated by {@code
 * " | "}. A choice may hold {@code \n}, {@code \t} and these references:
 *
 * <ul>
 *   <li><code>${name}</code>: a random choice. None comes again until all have been used.
 *   <li><code>${~name}</code>: the same, but it keeps its value within one call of {@link #write}.
 *   <li><code>${=name}</code>: the choice whose turn it is, so that consecutive sets differ in it.
 *   <li><code>${2-9}</code>: a random number in that range.
 * </ul>
 */
final class Phrasebook {
  /** A reference that is left in the text for the caller to replace. */
  static final String CONTEXT = "${context}";

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\{(?!context})(?:(\\d+)-(\\d+)|([=~]?)([^}]+))}");
  private static final Map<String, List<String>> RULES = read("chat-tasks.txt", "chat-filler.txt");

  private final Random random;
  private final int turn;
  private final Map<String, Deque<String>> unused = new HashMap<>();

  Phrasebook(long seed, int turn) {
    // Random's first numbers are alike for seeds that are close together.
    this.random = new Random(new Random(seed).nextLong() * 0x9E3779B97F4A7C15L);
    this.turn = turn;
  }

  static List<String> choices(String rule) {
    return Objects.requireNonNull(RULES.get(rule), rule);
  }

  String write(String rule) {
    return expand(draw(rule), new HashMap<>());
  }

  private String expand(String text, Map<String, String> kept) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null
                        ? choose(found.group(3), found.group(4), kept)
                        : number(found.group(1), found.group(2))));
  }

  private String choose(String mode, String rule, Map<String, String> kept) {
    if (mode.equals("=")) {
      return expand(choices(rule).get(Math.floorMod(turn, choices(rule).size())), kept);
    }
    String value = mode.equals("~") ? kept.get(rule) : null;
    if (value == null) {
      value = expand(draw(rule), kept);
      kept.put(rule, value);
    }
    return value;
  }

  private String number(String least, String most) {
    return "" + random.nextInt(Integer.parseInt(least), Integer.parseInt(most) + 1);
  }

  private String draw(String rule) {
    Deque<String> left = unused.computeIfAbsent(rule, name -> new ArrayDeque<>());
    if (left.isEmpty()) {
      List<String> all = new ArrayList<>(choices(rule));
      Collections.shuffle(all, random);
      left.addAll(all);
    }
    return left.remove();
  }

  private static Map<String, List<String>> read(String... files) {
    Map<String, List<String>> rules = new HashMap<>();
    List<String> choices = new ArrayList<>();
    for (String file : files) {
      for (String line : Command.resource(Phrasebook.class, file).lines().toList()) {
        if (line.startsWith("[")) {
          choices = new ArrayList<>();
          rules.put(line.substring(1, line.length() - 1), choices);
        } else if (!line.isEmpty() && !line.startsWith("#")) {
          choices.addAll(Arrays.asList(line.translateEscapes().split(" \\| ")));
        }
      }
    }
    return rules;
  }
}
