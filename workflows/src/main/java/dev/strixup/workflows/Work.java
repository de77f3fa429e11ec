package dev.strixup.workflows;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A change, by name.
 *
 * @param proof whether it only measures or tests, and so does not count as a change
 */
public record Work(String summary, boolean proof) {
  public static String describe(List<Work> changes) {
    return changes.stream().map(Work::summary).collect(joining("; "));
  }
}
