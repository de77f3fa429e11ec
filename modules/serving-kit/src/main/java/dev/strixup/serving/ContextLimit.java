package dev.strixup.serving;

import dev.strixup.api.Problem;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** Checks the requested context length against the model's limit. */
public final class ContextLimit {
  public static final String CHECK = "context";

  private ContextLimit() {}

  /**
   * Returns a problem if the context is too long. A {@code longest} of 0 means unknown, and allows
   * any length.
   */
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
   * Returns a longer default context, if there is room for one. The candidates are {@code most},
   * half of it, a quarter of it and so on, capped at the model's limit. The result uses at most
   * half of the memory that the usual context leaves free, because the estimate may be too low. A
   * candidate that seems to need no extra memory is rejected, because that means the model's shape
   * is unknown.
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
