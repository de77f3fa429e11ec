package dev.strixup.serving.bench;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Benchmark.Answers;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Distinguishes a model's answers from nonsense. The questions are so easy that even the smallest
 * working model passes. Rounding can change a greedy answer wherever two tokens are almost equally
 * likely, so one odd answer is never a fault.
 */
final class AnswerCheck {
  /**
   * Sends prompts to the server and returns its answers by prompt. Returns empty if the server does
   * not answer.
   */
  interface Asker {
    Optional<Map<String, String>> ask(List<String> prompts, int mostTokens);
  }

  private static final int COMPLETION_TOKENS = 24;

  /** Enough for a reasoning model to state the answer, at least in its reasoning. */
  private static final int CHAT_TOKENS = 256;

  /** The expected answers, by prompt. */
  static final Map<String, String> COMPLETIONS = questions("completions");

  static final Map<String, String> CHATS = questions("chats");

  private static final String NOT_OBVIOUS = "are not the obvious ones";
  private static final String LOOPING = "run in a loop";

  private static final Pattern WORD = Pattern.compile("(?!and\\b)\\b\\w+");

  /** Matches a few characters that repeat until the end of the text. */
  private static final Pattern LOOP = Pattern.compile("(?s)(\\S.{0,11}?)\\1{7,}.{0,12}$");

  /** Matches a character that does not belong in an English answer. */
  private static final Pattern ALIEN = Pattern.compile("[^\\p{IsLatin}\\p{Print}\\p{P}\\s]");

  private AnswerCheck() {}

  /**
   * Checks completions first, and falls back to chats, because some models make sense only in a
   * chat. There is no fallback for a model that completed these texts earlier.
   */
  static Optional<Answers> of(Map<String, String> earlier, Asker completions, Asker chats) {
    Optional<Answers> completed =
        completions
            .ask(List.copyOf(COMPLETIONS.keySet()), COMPLETION_TOKENS)
            .map(texts -> new Answers(texts, faults(texts, earlier)));
    if (completed.isEmpty()
        || completed.get().faults().isEmpty()
        || !Collections.disjoint(earlier.keySet(), COMPLETIONS.keySet())) {
      return completed;
    }
    return chats
        .ask(List.copyOf(CHATS.keySet()), CHAT_TOKENS)
        .map(texts -> texts.isEmpty() ? completed.get() : new Answers(texts, chatFaults(texts)));
  }

  static List<String> faults(Map<String, String> texts, Map<String, String> earlier) {
    return Stream.of(
            fault(COMPLETIONS, texts, NOT_OBVIOUS, prompt -> differs(texts, COMPLETIONS, prompt)),
            fault(COMPLETIONS, texts, LOOPING, prompt -> loops(texts, prompt)),
            fault(
                COMPLETIONS,
                texts,
                "are garbage",
                prompt -> isGarbage(texts.getOrDefault(prompt, ""))),
            fault(
                COMPLETIONS,
                texts,
                "begin differently from this model's earlier ones",
                prompt -> differs(texts, earlier, prompt)))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Accepts any words around the answer, and reasoning in any language. */
  private static List<String> chatFaults(Map<String, String> texts) {
    Predicate<String> lacksAnswer =
        prompt ->
            !words(texts.getOrDefault(prompt, ""), Integer.MAX_VALUE)
                .containsAll(words(CHATS.getOrDefault(prompt, ""), 1));
    return Stream.of(
            fault(CHATS, texts, NOT_OBVIOUS, lacksAnswer),
            fault(CHATS, texts, LOOPING, prompt -> loops(texts, prompt)))
        .flatMap(Optional::stream)
        .toList();
  }

  private static boolean loops(Map<String, String> texts, String prompt) {
    return LOOP.matcher(texts.getOrDefault(prompt, "")).find();
  }

  private static Map<String, String> questions(String kind) {
    JsonObject file =
        Json.object(Command.resource(AnswerCheck.class, "questions.json")).orElseThrow();
    Map<String, String> expected = new LinkedHashMap<>();
    Json.list(file, kind, JsonObject.class)
        .forEach(each -> expected.put(each.getString("prompt"), each.getString("expected")));
    return Collections.unmodifiableMap(expected);
  }

  private static Optional<String> fault(
      Map<String, String> questions,
      Map<String, String> texts,
      String what,
      Predicate<String> test) {
    List<String> bad = questions.keySet().stream().filter(test).toList();
    if (2 * bad.size() <= questions.size()) {
      return Optional.empty();
    }
    String text = texts.getOrDefault(bad.get(0), "");
    return Optional.of(
        "%d of %d %s. It continues %s with %s"
            .formatted(
                bad.size(),
                questions.size(),
                what,
                JsonWriter.string(bad.get(0)),
                JsonWriter.string(text.substring(0, Math.min(text.length(), 60)))));
  }

  private static boolean differs(
      Map<String, String> texts, Map<String, String> others, String prompt) {
    // The second word tests generation, because the first comes from prompt processing.
    int length = words(COMPLETIONS.getOrDefault(prompt, ""), 2).size();
    return others.containsKey(prompt)
        && !words(texts.getOrDefault(prompt, ""), length).equals(words(others.get(prompt), length));
  }

  private static List<String> words(String text, int most) {
    return WORD.matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .map(MatchResult::group)
        .limit(most)
        .toList();
  }

  private static boolean isGarbage(String text) {
    return text.isBlank() || ALIEN.matcher(text).results().count() * 10 > text.length();
  }
}
