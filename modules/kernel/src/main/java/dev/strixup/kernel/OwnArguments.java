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
 * The words of {@code kernel.arguments} on one node. The ones that strixup adds are recorded on the
 * node, so that they can be removed when the cluster file no longer lists them.
 */
record OwnArguments(List<String> listed, List<String> noted) {
  static final String NOTE = "/var/lib/strixup/own-kernel-arguments";

  /** The arguments that the tools of both boot loaders handle safely. */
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
          "\"" + word + "\" is not one kernel argument that the boot loaders' tools can handle",
          "Give each as NAME or NAME=VALUE, using only letters, digits and . , : = @ + - _");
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

  /**
   * Records the arguments that strixup is about to add, and must run before they are saved. An
   * argument that is already in the line does not belong to strixup.
   */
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

  /** Forgets the dropped arguments. Call this once the running kernel no longer has them. */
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
