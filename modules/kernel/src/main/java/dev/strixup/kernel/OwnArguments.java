package dev.strixup.kernel;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.InvalidSetting;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The words of {@code kernel.arguments} on one node. Those that strixup adds are noted there, so
 * that they can be taken off again once the cluster file drops them.
 */
record OwnArguments(List<String> listed, List<String> noted) {
  static final String NOTE = "/var/lib/strixup/own-kernel-arguments";

  /** What both boot loaders' tools carry unharmed. */
  private static final Pattern WORD = Pattern.compile("[A-Za-z][\\w.-]*(=[\\w.,:=@+-]*)?");

  private static final Pattern MANAGED =
      Pattern.compile(
          "(iommu|amd_iommu|iommu\\.passthrough|pcie_aspm|amdgpu\\.gttsize|(amd)?ttm\\.pages_limit)"
              + "(=.*)?|pci=(.*,)?realloc.*");
  private static final Pattern NEEDED_TO_BOOT =
      Pattern.compile(
          "BOOT_IMAGE|root|rootflags|rootfstype|ro|rw|init|initrd|rd\\.(luks|lvm|md).*");

  static OwnArguments of(KernelSettings settings, BatchRead batch) {
    return new OwnArguments(settings.arguments(), batch.text(NOTE).lines().toList());
  }

  static void check(String word) {
    if (!WORD.matcher(word).matches()) {
      throw refusal(
          "\"" + word + "\" is not one kernel argument that the boot loaders' tools can carry",
          "Give each as NAME or NAME=VALUE, of letters, digits and . , : = @ + - _ alone.");
    }
    if (isManaged(word)) {
      throw refusal(
          "strixup sets " + word + " itself, or an argument that it would undo",
          "Take it out. kernel.iommu and kernel.gtt-gib choose the IOMMU's mode and the GTT size.");
    }
    if (NEEDED_TO_BOOT.matcher(CommandLine.key(word)).matches()) {
      throw refusal(
          word + " says how a node finds its own system, which strixup leaves alone",
          "Set it in that node's boot loader.");
    }
  }

  /** To the kernel, a hyphen in a name is an underscore. */
  static boolean isManaged(String word) {
    return MANAGED.matcher(word.replace('-', '_')).matches();
  }

  List<String> dropped() {
    return noted.stream().filter(word -> !listed.contains(word)).toList();
  }

  /** What must come before the arguments are saved. One that the line has is not strixup's. */
  Optional<Change> note(CommandLine saved) {
    List<String> added =
        listed.stream()
            .filter(word -> !saved.words().contains(word) && !noted.contains(word))
            .toList();
    return added.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Change.of(
                "Note your arguments in " + NOTE,
                write(Stream.concat(noted.stream(), added.stream()).toList())));
  }

  /** For when the running kernel has lost the dropped ones too. */
  Optional<Change> forgetDropped() {
    return dropped().isEmpty()
        ? Optional.empty()
        : Optional.of(
            Change.of(
                "Forget the dropped arguments",
                write(noted.stream().filter(listed::contains).toList())));
  }

  Optional<Change> forgetAll() {
    return noted.isEmpty()
        ? Optional.empty()
        : Optional.of(Change.of("Delete " + NOTE, write(List.of())));
  }

  private static Command write(List<String> words) {
    return words.isEmpty()
        ? NodeFiles.ROOT.delete(NOTE)
        : NodeFiles.ROOT.write(NOTE, "644", String.join("\n", words) + "\n");
  }

  private static InvalidSetting refusal(String problem, String suggestion) {
    return new InvalidSetting("arguments", problem, suggestion);
  }
}
