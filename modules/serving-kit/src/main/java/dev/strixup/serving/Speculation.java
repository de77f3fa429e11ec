package dev.strixup.serving;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** How a server guesses the next tokens, which the model then verifies all at once. */
public enum Speculation {
  /** Follows the flags, or else the model's recipe. */
  AUTO,
  OFF,
  /** Uses the model's own head for multi-token prediction. */
  MTP,
  /** Uses text that has occurred before. */
  NGRAM,
  MTP_NGRAM,
  /** Uses a second model. */
  DRAFT;

  /**
   * The default number of drafted tokens in llama.cpp. Most published measurements of MTP also use
   * it.
   */
  public static final int USUAL_TOKENS = 3;

  /** Each drafted token takes memory, and a verification must fit in one batch. */
  private static final int MOST_TOKENS = 256;

  /**
   * Parses the setting {@code speculation}. With {@code auto}, naming a draft model is enough to
   * use it.
   */
  public static Speculation of(String typed, boolean hasDraft, List<Speculation> choices) {
    Speculation named =
        choices.stream()
            .filter(choice -> choice.toString().equalsIgnoreCase(typed.strip()))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidSetting(
                        "speculation",
                        "\"" + typed + "\" is not a kind of speculation that this engine has",
                        choices.stream()
                            .map(Speculation::toString)
                            .collect(joining(", ", "The choices are: ", "."))));
    SettingChecks.require(
        named != DRAFT || hasDraft,
        "speculation",
        "Speculation with a draft needs a draft model",
        "Name one in draft, in the same way as model.");
    return named == AUTO && hasDraft ? DRAFT : named;
  }

  public static void checkTokens(Optional<Integer> tokens) {
    SettingChecks.require(
        tokens.stream().allMatch(count -> count >= 1 && count <= MOST_TOKENS),
        "draft-tokens",
        "The number of drafted tokens must be from 1 to " + MOST_TOKENS,
        "Try 3. To draft nothing, set speculation: off.");
  }

  /** Whether the cluster file itself asks for speculation. */
  public boolean isRequested() {
    return this != AUTO && this != OFF;
  }

  /** Returns a problem if the model cannot use this kind of speculation. */
  public Optional<Problem> problem(String section, String model, boolean chats, boolean hasHead) {
    if (isRequested() && !chats) {
      return Optional.of(
          new Problem(
              model + " does not generate text, so it cannot speculate",
              "It is an embedding or reranking model",
              "Set %s.speculation to off for this model.".formatted(section)));
    }
    if ((this == MTP || this == MTP_NGRAM) && !hasHead) {
      return Optional.of(
          new Problem(
              "%s has no MTP head, which %s.speculation: %s needs".formatted(model, section, this),
              "Its metadata lists no layer for multi-token prediction",
              ("Choose a version of the model that has the head, or set %1$s.speculation to ngram. If"
                      + " the head is published separately, name it in %1$s.draft and leave"
                      + " %1$s.speculation out.")
                  .formatted(section)));
    }
    return Optional.empty();
  }

  /**
   * Checks a draft that has its own vocabulary against the model's vocabulary. A size of 0 means
   * unknown.
   */
  public static Optional<Problem> vocabularyProblem(
      String section, long ofModel, long ofDraft, long tolerance) {
    return ofModel == 0 || ofDraft == 0 || Math.abs(ofModel - ofDraft) <= tolerance
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The draft has another vocabulary than the model",
                "The model has %d tokens, and the draft has %d".formatted(ofModel, ofDraft),
                "Set %s.draft to a small model of the same family, or to one that was trained to draft for this model."
                    .formatted(section)));
  }

  /** Returns the name as it is written in the cluster file. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '+');
  }
}
