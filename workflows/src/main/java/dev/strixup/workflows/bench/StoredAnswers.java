package dev.strixup.workflows.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A model's texts by prompt, and what is wrong with them.
 *
 * @param abilities how often the model showed each ability that not every model has, such as "call
 *     a tool"
 */
public record StoredAnswers(
    Map<String, String> texts,
    List<String> faults,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Success> abilities) {
  private static final String LOST = "The model can no longer ";

  /** How many of several attempts succeeded. */
  public enum Success {
    ALWAYS,
    SOMETIMES,
    NEVER;

    public static Success of(List<Boolean> tries) {
      if (!tries.contains(true)) {
        return NEVER;
      }
      return tries.contains(false) ? SOMETIMES : ALWAYS;
    }
  }

  public StoredAnswers {
    abilities = Objects.requireNonNullElse(abilities, Map.of());
  }

  public StoredAnswers(Map<String, String> texts, List<String> faults) {
    this(texts, faults, Map.of());
  }

  /**
   * The faults of a kind that the other answers do not have, and the abilities lost since those
   * answers.
   */
  public List<String> faultsNotIn(StoredAnswers other) {
    List<String> known = other.faults.stream().map(StoredAnswers::kind).toList();
    Stream<String> fresh =
        faults.stream().filter(fault -> !fault.startsWith(LOST) && !known.contains(kind(fault)));
    return Stream.concat(fresh, lost(other.abilities)).toList();
  }

  /** These answers, with a fault for each of the earlier abilities that is lost. */
  public StoredAnswers heldTo(Map<String, Success> earlier) {
    return new StoredAnswers(
        texts, Stream.concat(faults.stream(), lost(earlier)).toList(), abilities);
  }

  /** Only a fall from always to never counts, so an unreliable ability does not fail a model. */
  private Stream<String> lost(Map<String, Success> earlier) {
    return abilities.keySet().stream()
        .filter(name -> abilities.get(name) == Success.NEVER && earlier.get(name) == Success.ALWAYS)
        .sorted()
        .map(name -> LOST + name + ". It failed at every try, and had succeeded at every try");
  }

  /** A fault's first sentence names its kind. Counts and examples differ from run to run. */
  private static String kind(String fault) {
    return fault.split("\\. ", 2)[0].replaceAll("\\d+", "");
  }
}
