package dev.strixup.runtime.state;

import static java.util.stream.Collectors.joining;

import dev.strixup.workflows.Labels;
import dev.strixup.workflows.UiDetails;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The labels that distinguish a run from others. Any text may be empty.
 *
 * @param changed how the run differs from the previous one
 */
public record RunLabels(RunKind kind, String model, String image, String changed) {
  /** The label {@code changed} of a run that switches the nodes off. */
  public static final String POWER_OFF = "power off";

  public static RunLabels bare(RunKind kind) {
    return new RunLabels(kind, "", "", "");
  }

  public boolean switchesOff() {
    return changed.equals(POWER_OFF);
  }

  /** Returns the labels under their names in {@link Labels}. */
  public Map<String, String> byName() {
    return new TreeMap<>(
        Map.of(
            Labels.KIND, kind.word(),
            Labels.MODEL, model,
            Labels.IMAGE, image,
            Labels.CHANGED, changed));
  }

  public String summary(String cluster) {
    return Labels.shortened(
        Stream.of(kind.word() + " " + cluster, model, changed)
            .filter(part -> !part.isEmpty())
            .map(UiDetails::text)
            .collect(joining(": ")));
  }
}
