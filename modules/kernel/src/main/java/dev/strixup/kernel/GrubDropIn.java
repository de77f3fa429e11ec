package dev.strixup.kernel;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * GRUB on Debian and Ubuntu, where a drop-in file extends the user's settings without editing them.
 */
record GrubDropIn(CommandLine menu, CommandLine settings, BatchRead batch) implements BootLoader {
  static final String PATH = "/etc/default/grub.d/zz-strixup.cfg";
  static final Command SETTINGS = Command.script(GrubDropIn.class, "grub-settings.sh");
  private static final String MENU = "/boot/grub/grub.cfg";
  static final List<String> FILES = List.of(PATH, MENU);

  private static final Pattern LINUX = Pattern.compile("\\s*linux(?:efi|16)?\\s+\\S+(.*)");
  private static final Pattern ARGUMENTS = Pattern.compile("\\) ([\\w.,:=@+ -]+)\"$");
  private static final Command UPDATE =
      Command.of("update-grub").asRoot().withTimeout(Duration.ofMinutes(10));

  static Optional<BootLoader> from(BatchRead batch) {
    if (batch.output(SETTINGS).exitCode() == 127 || batch.file(MENU).isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new GrubDropIn(
            firstEntry(batch.text(MENU)), CommandLine.parse(batch.read(SETTINGS)), batch));
  }

  static CommandLine firstEntry(String menu) {
    return CommandLine.parse(
        menu.lines()
            .map(LINUX::matcher)
            .filter(Matcher::matches)
            .map(matcher -> matcher.group(1))
            .findFirst()
            .orElse(""));
  }

  static ManagedFile file(WantedArguments wanted) {
    String conflicts =
        Stream.of(
                wanted.exclusiveKeys().stream().map(key -> key + "(=[^[:space:]]*)?"),
                wanted.opposed().stream(),
                Stream.of(WantedArguments.REALLOC + "(=off)?"))
            .flatMap(patterns -> patterns)
            .map(pattern -> pattern.replace(".", "\\."))
            .collect(joining("|"));
    return ManagedFile.system(
        PATH,
        Command.resource(GrubDropIn.class, "grub-drop-in.cfg")
            .replace("@CONFLICTS@", conflicts)
            .replace("@ARGUMENTS@", wanted.toString()));
  }

  @Override
  public List<Saved> saved() {
    return List.of(
        new Saved(MENU, menu), new Saved("/etc/default/grub with its drop-ins", settings));
  }

  @Override
  public List<Change> save(WantedArguments wanted) {
    List<Change> changes = new ArrayList<>();
    if (!wanted.holdIn(settings)) {
      // The arguments tell a reader more than the file's shell code would.
      batch
          .drift(file(wanted))
          .map(write -> write.withDiff(Diff.of(settings.words(), wanted.mended(settings).words())))
          .ifPresent(changes::add);
    }
    changes.add(Change.of("Rebuild the boot menu with update-grub", UPDATE));
    return changes;
  }

  @Override
  public Removal removal() {
    Optional<String> found = batch.file(PATH);
    if (found.isEmpty()) {
      return Removal.of(List.of());
    }
    if (!isUnedited(found.get())) {
      return Removal.of(List.of()).leaving(PATH + ", which was edited");
    }
    // The file is deleted last, because it shows that the menu may still contain the arguments.
    return Removal.of(
        List.of(
            Change.of(
                "Delete " + PATH + " and rebuild the boot menu",
                NodeFiles.ROOT.write(PATH, "644", ""),
                UPDATE,
                NodeFiles.ROOT.delete(PATH))));
  }

  /** Whether strixup would write this text for any settings, not only the current ones. */
  private static boolean isUnedited(String text) {
    Matcher arguments = ARGUMENTS.matcher(text);
    if (!arguments.find()) {
      return text.isEmpty();
    }
    CommandLine line = CommandLine.parse(arguments.group(1));
    long gttMib =
        line.words().stream()
            .filter(word -> word.matches("amdgpu\\.gttsize=\\d{1,9}"))
            .mapToLong(word -> Long.parseLong(word.substring(word.indexOf('=') + 1)))
            .findFirst()
            .orElse(0);
    boolean outOfTree = !line.setting("amdttm.pages_limit").isEmpty();
    OwnArguments own =
        new OwnArguments(
            line.words().stream().filter(word -> !OwnArguments.isManaged(word)).toList(),
            List.of());
    return Stream.of(KernelSettings.Iommu.values())
        .map(iommu -> file(WantedArguments.of(iommu, gttMib, outOfTree).with(own)))
        .anyMatch(file -> file.text().strip().equals(text));
  }
}
