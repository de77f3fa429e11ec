package dev.strixup.toolkit;

import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import java.util.List;
import java.util.stream.Stream;

/** Shows the lines that are removed and added, in the form that a change's diff takes. */
public final class Diff {
  private Diff() {}

  public static String of(String before, String after) {
    return of(before.lines().toList(), after.lines().toList());
  }

  public static String of(List<String> before, List<String> after) {
    return DiffUtils.diff(before, after).getDeltas().stream()
        .flatMap(
            delta ->
                Stream.concat(
                    delta.getSource().getLines().stream().map(line -> "- " + line),
                    delta.getTarget().getLines().stream().map(line -> "+ " + line)))
        .collect(joining("\n"));
  }
}
