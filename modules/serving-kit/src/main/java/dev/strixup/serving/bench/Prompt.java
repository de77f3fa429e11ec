package dev.strixup.serving.bench;

import java.util.ArrayList;
import java.util.List;

/**
 * A task, and more than enough filler to pad it to the length that was asked for.
 *
 * @param seed for the server's sampling, so that equal servers write equal answers
 * @param filler whole lines or functions
 */
record Prompt(int seed, String task, List<String> filler) {
  /** No tokenizer puts more characters of the filler into a token, on average. */
  private static final int MOST_CHARACTERS_PER_TOKEN = 6;

  /** How far apart in their lists the subjects of prompts that run side by side are. */
  private static final int LANE_STRIDE = 12;

  /** {@code lane} tells apart the prompts of one kind that run side by side. */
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

  /** The first pieces that together have at most {@code tokens}, if all have {@code ofAll}. */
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
