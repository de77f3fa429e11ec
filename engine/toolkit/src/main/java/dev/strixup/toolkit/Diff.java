package dev.strixup.toolkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The lines that go and come, for short configuration files and lists of settings. */
public final class Diff {
  private Diff() {}

  public static String of(String before, String after) {
    return of(before.lines().toList(), after.lines().toList());
  }

  public static String of(List<String> before, List<String> after) {
    return Stream.concat(
            without(before, after).map(line -> "- " + line),
            without(after, before).map(line -> "+ " + line))
        .collect(joining("\n"));
  }

  private static Stream<String> without(List<String> lines, List<String> others) {
    List<String> rest = new ArrayList<>(lines);
    others.forEach(rest::remove);
    return rest.stream();
  }
}
