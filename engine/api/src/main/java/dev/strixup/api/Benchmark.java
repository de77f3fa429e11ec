package dev.strixup.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Measures the model that a module serves, for {@code bench}. A benchmark changes nothing. Each
 * method returns empty while the server does not answer, and throws {@link StepFailure} if the
 * server rejects a request.
 */
public interface Benchmark {
  Optional<Served> served();

  /**
   * Asks the model a fixed set of questions, and checks its answers.
   *
   * @param earlier this model's most recent correct answers, by prompt; may be empty
   */
  Optional<Answers> check(Map<String, String> earlier);

  /**
   * Measures one round of concurrent requests, each with a prompt that the server has never seen.
   */
  Optional<Sample> measure(int promptTokens, int outputTokens, int concurrency);

  /**
   * Measures one turn of each kind of chat prompt, after a short warm-up. By default there is only
   * one kind, which is a round of {@link #measure}.
   *
   * @param promptTokens about how long each prompt is
   * @param outputTokens the maximum length of each answer
   * @param set identifies the set of prompts. If the server has seen that set since it started, the
   *     next unused set is used instead
   * @param starting is called with the kind of each turn before that turn starts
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
   * Tests abilities that not every model has, several times each. By default it tests none.
   *
   * @param promptTokens about how long the longest prompt may be
   * @return the outcome of each attempt, keyed by a name that completes "The model can", such as
   *     "call a tool". Outcomes are compared only with others of the same name
   */
  default Optional<Map<String, List<Boolean>>> abilities(int promptTokens) {
    return Optional.of(Map.of());
  }

  /**
   * The model that the server is serving.
   *
   * @param commit distinguishes this model's weights from others of the same name; may be empty
   * @param context the most tokens that one request may have
   * @param sharedContext whether concurrent requests must fit into the context together
   * @param conditions other things that affect the measurements, such as versions, by name
   */
  record Served(
      String model,
      String commit,
      int context,
      boolean sharedContext,
      Map<String, String> conditions) {}

  /**
   * The model's answers to the fixed questions.
   *
   * @param texts the answers, by prompt
   * @param faults what is wrong with the answers. Each fault starts with a sentence that names its
   *     kind, and may continue with an example. {@code upgrade} treats two faults as the same if
   *     their first sentences differ only in numbers
   */
  record Answers(Map<String, String> texts, List<String> faults) {}

  /**
   * The result of one round. The rates are totals over all its requests.
   *
   * @param disturbed whether the server handled other requests during the measurement
   */
  record Sample(
      double promptTokensPerSecond,
      double tokensPerSecond,
      double firstTokenMillis,
      boolean disturbed) {}

  /**
   * The result of one set of chat prompts.
   *
   * @param set the set that was used
   * @param disturbed whether the server handled other requests during the measurement
   */
  record Chat(int set, List<Turn> turns, boolean disturbed) {}

  /**
   * The result for one kind of prompt. The rates are per request.
   *
   * @param drafted tokens that speculative decoding proposed
   * @param accepted the proposed tokens that the model accepted
   */
  record Turn(
      String kind,
      double promptTokensPerSecond,
      double tokensPerSecond,
      long drafted,
      long accepted) {}
}
