package dev.strixup.serving.bench;

import java.util.ArrayList;
import java.util.List;

/**
 * A task, and more than enough filler to pad it to the length that was asked for.
 *
 * @param seed the server's sampling seed, so that identical servers give identical answers
 * @param filler whole lines or functions
 */
record Prompt(int seed, String task, List<String> filler) {
  /** An upper bound, for any tokenizer, on the average number of filler characters in a token. */
  private static final int MOST_CHARACTERS_PER_TOKEN = 6;

  /** The distance between the subjects of concurrent prompts in the list of subjects. */
  private static final int LANE_STRIDE = 12;

  /** Builds a prompt. {@code lane} distinguishes concurrent prompts of the same kind. */
  static Prompt of(String kind, int set, int lane, int tokens) {
    int seed = List.of(kind, set, lane * 1009).hashCode() & Integer.MAX_VALUE;
    Phrasebook phrases = new Phrasebook(seed, set + LANE_STRIDE * lane);
    String task = phrases.write(kind);
    List<String> filler = new ArrayList<>();
    long characters = 0;
    while (characters < (long) tokens * MOST_CHARACTERS_PER_TOKEN) {
      String piece = phrases.write(kind + " filler");
      filler.add(piece);
      characters += piece.length();
    }
    return new Prompt(seed, task, filler);
  }

  String bare() {
    return padded(List.of());
  }

  String allFiller() {
    return String.join("", filler);
  }

  /**
   * Returns the first pieces of filler that fit in {@code tokens}. {@code ofAll} is the token count
   * of the whole filler.
   */
  List<String> filler(int tokens, int ofAll) {
    double characters = (double) allFiller().length() * tokens / ofAll;
    List<String> pieces = new ArrayList<>();
    for (String piece : filler) {
      characters -= piece.length();
      if (characters < 0) {
        break;
      }
      pieces.add(piece);
    }
    return pieces;
  }

  String padded(List<String> pieces) {
    return task.replace(Phrasebook.CONTEXT, String.join("", pieces));
  }
}
