package dev.strixup.kernel;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The arguments that a node should boot with.
 *
 * @param opposed words under other keys that would undo them
 * @param dropped words that strixup added for the user, who no longer wants them
 */
record WantedArguments(List<String> words, List<String> opposed, List<String> dropped) {
  static final String REALLOC = "pci=realloc";
  private static final long PAGES_PER_MIB = 256;

  /**
   * Builds the arguments. {@code outOfTree} means that AMD's own driver build is loaded, whose TTM
   * module has a different name.
   */
  static WantedArguments of(KernelSettings.Iommu iommu, long gttMib, boolean outOfTree) {
    boolean passThrough = iommu == KernelSettings.Iommu.PT;
    List<String> words =
        new ArrayList<>(
            List.of(
                passThrough ? "iommu=pt" : "amd_iommu=off",
                REALLOC,
                "pcie_aspm=off",
                "amdgpu.gttsize=" + gttMib,
                "ttm.pages_limit=" + gttMib * PAGES_PER_MIB));
    if (outOfTree) {
      words.add("amdttm.pages_limit=" + gttMib * PAGES_PER_MIB);
    }
    return new WantedArguments(
        List.copyOf(words),
        passThrough ? List.of("amd_iommu=off", "iommu.passthrough=0") : List.of("iommu=pt"),
        List.of());
  }

  WantedArguments with(OwnArguments own) {
    return new WantedArguments(
        Stream.concat(words.stream(), own.listed().stream()).toList(), opposed, own.dropped());
  }

  /** The keys that may have one value only. The values of {@code pci} add up instead. */
  List<String> exclusiveKeys() {
    return words.stream()
        .map(CommandLine::key)
        .filter(key -> !key.equals("pci"))
        .distinct()
        .toList();
  }

  List<String> missingFrom(CommandLine line) {
    return words.stream()
        .filter(word -> word.equals(REALLOC) ? !reallocates(line) : !line.words().contains(word))
        .toList();
  }

  List<String> conflictsIn(CommandLine line) {
    return line.words().stream()
        .filter(word -> !words.contains(word))
        .filter(
            word ->
                opposed.contains(word)
                    || dropped.contains(word)
                    || word.equals(REALLOC + "=off")
                    || exclusiveKeys().contains(CommandLine.key(word)))
        .distinct()
        .toList();
  }

  boolean holdIn(CommandLine line) {
    return missingFrom(line).isEmpty() && conflictsIn(line).isEmpty();
  }

  /** The line without the conflicts, and with what is missing at its end. */
  CommandLine mended(CommandLine line) {
    List<String> conflicts = conflictsIn(line);
    CommandLine kept =
        new CommandLine(line.words().stream().filter(word -> !conflicts.contains(word)).toList());
    List<String> missing = missingFrom(kept);
    return new CommandLine(
        Stream.concat(kept.words().stream().filter(w -> !missing.contains(w)), missing.stream())
            .toList());
  }

  /** Describes what is wrong with the line, such as "lacks iommu=pt and has amd_iommu=off". */
  String faultsOf(CommandLine line) {
    return Stream.of(
            "lacks " + String.join(" ", missingFrom(line)),
            "has " + String.join(" ", conflictsIn(line)))
        .filter(phrase -> !phrase.endsWith(" "))
        .collect(joining(" and "));
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }

  /** The kernel reads every option of every {@code pci=} in turn, so the last one wins. */
  private static boolean reallocates(CommandLine line) {
    return line.words().stream()
        .filter(word -> word.startsWith("pci="))
        .flatMap(word -> Arrays.stream(word.substring("pci=".length()).split(",")))
        .filter(option -> option.matches("realloc(=on|=off)?"))
        .reduce((first, second) -> second)
        .filter(option -> !option.equals("realloc=off"))
        .isPresent();
  }
}
