package dev.strixup.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Measures the model that a module serves, for {@code bench}. It changes nothing. Each method gives
 * nothing while the server does not answer, and throws {@link StepFailure} if it refuses.
 */
public interface Benchmark {
  Optional<Served> served();

  /**
   * Puts fixed questions to the model, and judges its answers.
   *
   * @param earlier the texts of this model's last answers that were right; may be empty
   */
  Optional<Answers> check(Map<String, String> earlier);

  /** One round of requests, side by side, each with a prompt that the server has never seen. */
  Optional<Sample> measure(int promptTokens, int outputTokens, int concurrency);

  /**
   * Measures one turn of each kind of chat prompt, after a short warm-up. By default there is only
   * one kind, which is a round of {@link #measure}.
   *
   * @param promptTokens about how long each prompt is
   * @param outputTokens the limit of each answer
   * @param set the number of the prompts. If the server has seen them since it started, the next
   *     unused set is taken
   * @param starting is told the kind of each turn before it starts
   */
  default Optional<Chat> chat(
      int promptTokens, int outputTokens, int concurrency, int set, Consumer<String> starting) {
    starting.accept("synthetic");
    return measure(promptTokens, 2, concurrency)
        .flatMap(warm -> measure(promptTokens, outputTokens, concurrency))
        .map(
            round -> {
              double prompt = round.promptTokensPerSecond() / concurrency;
              double output = round.tokensPerSecond() / concurrency;
              return new Chat(
                  set, List.of(new Turn("synthetic", prompt, output, 0, 0)), round.disturbed());
            });
  }

  /**
   * Tries things that not every model can do, several times each. By default it tries nothing.
   *
   * @param promptTokens about how long the longest prompt may be
   * @return the outcome of each try, by a name that completes "The model can", such as "call a
   *     tool". Outcomes are compared only under the same name
   */
  default Optional<Map<String, List<Boolean>>> abilities(int promptTokens) {
    return Optional.of(Map.of());
  }

  /**
   * What is served.
   *
   * @param commit tells this model's weights from others of the same name; may be empty
   * @param context the most tokens that one request may have
   * @param sharedContext whether requests that run side by side must fit into that together
   * @param conditions what else the figures depend on, such as versions, by name
   */
  record Served(
      String model,
      String commit,
      int context,
      boolean sharedContext,
      Map<String, String> conditions) {}

  /**
   * What the model answered.
   *
   * @param texts by prompt
   * @param faults what is wrong with them. Each starts with a sentence that names the kind of
   *     fault, and may go on with an example. {@code upgrade} takes two faults to be the same if
   *     their first sentences differ only in numbers
   */
  record Answers(Map<String, String> texts, List<String> faults) {}

  /**
   * What one round gave. The rates are those of all its requests together.
   *
   * @param disturbed whether the server had other requests meanwhile
   */
  record Sample(
      double promptTokensPerSecond,
      double tokensPerSecond,
      double firstTokenMillis,
      boolean disturbed) {}

  /**
   * What one set of chat prompts gave.
   *
   * @param set the one that was used
   * @param disturbed whether the server had other requests meanwhile
   */
  record Chat(int set, List<Turn> turns, boolean disturbed) {}

  /**
   * What one kind of prompt gave. The rates are those that one of its requests sees.
   *
   * @param drafted tokens that speculative decoding proposed
   * @param accepted those of them that the model kept
   */
  record Turn(
      String kind,
      double promptTokensPerSecond,
      double tokensPerSecond,
      long drafted,
      long accepted) {}
}
