package dev.strixup.serving;

import dev.strixup.api.Problem;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** A model is asked for no longer a context than it was made for. */
public final class ContextLimit {
  public static final String CHECK = "context";

  private ContextLimit() {}

  /** A {@code longest} of 0 is not known, and refuses nothing. */
  public static Optional<Problem> problem(
      String section, Model model, Optional<Integer> asked, long longest) {
    return asked
        .filter(tokens -> longest > 0 && tokens > longest)
        .map(
            tokens ->
                new Problem(
                    "%s.context is longer than %s allows".formatted(section, model.id()),
                    "It is %d tokens, and the model's limit is %d".formatted(tokens, longest),
                    "Lower %s.context to %d, or leave it out.".formatted(section, longest)));
  }

  /**
   * A longer default context, if there is room: {@code most}, or a half or a quarter of it and so
   * on, within the model's limit. It takes at most half of the memory that the usual context
   * leaves, because the estimate may be too low. A context that seems to cost nothing shows that
   * the model's shape is not known.
   *
   * @param spareBytes the memory that would be left with a context of that many tokens
   */
  public static OptionalLong longer(
      long usual, long most, long longest, LongUnaryOperator spareBytes) {
    long spare = spareBytes.applyAsLong(usual);
    return LongStream.iterate(most, tokens -> tokens > usual, tokens -> tokens / 2)
        .map(tokens -> Math.min(tokens, longest))
        .filter(
            tokens -> {
              long left = spareBytes.applyAsLong(tokens);
              return tokens > usual && left < spare && left >= spare / 2;
            })
        .findFirst();
  }
}
