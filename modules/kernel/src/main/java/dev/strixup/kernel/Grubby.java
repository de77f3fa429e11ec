package dev.strixup.kernel;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Fedora's boot entries, which grubby edits in place. */
record Grubby(CommandLine entry, BatchRead batch) implements BootLoader {
  static final Command INFO = Command.of("grubby", "--info=DEFAULT");
  static final Command DEFAULTS = Command.script(Grubby.class, "grubby-defaults.sh", "show");
  private static final Command FIRST = Command.of("grubby", "--info=0").asRoot();
  private static final String FOR_NEW_KERNELS = "/etc/kernel/cmdline";

  /** The words that strixup added (+) and replaced (-), so that it can undo just that. */
  private static final String EDITS = "/var/lib/strixup/kernel-arguments";

  static final List<String> FILES = List.of(FOR_NEW_KERNELS, EDITS);

  static Optional<BootLoader> from(Node node, BatchRead batch) {
    if (batch.output(INFO).exitCode() == 127) {
      return Optional.empty();
    }
    // Removing a kernel may leave the saved entry naming it. GRUB then starts the first entry.
    return entries(batch.read(INFO)).stream()
        .findFirst()
        .or(() -> entries(node.probe(FIRST).stdout()).stream().findFirst())
        .map(line -> new Grubby(line, batch));
  }

  /** The arguments of each Linux entry in the output of {@code grubby --info}. */
  static List<CommandLine> entries(String info) {
    return info.lines()
        .filter(line -> line.startsWith("args="))
        .map(line -> CommandLine.parse(Fields.parse(line, '=').get("args")))
        .toList();
  }

  @Override
  public List<Saved> saved() {
    List<Saved> saved = new ArrayList<>(List.of(new Saved("The default boot entry", entry)));
    batch
        .file(FOR_NEW_KERNELS)
        .ifPresent(text -> saved.add(new Saved(FOR_NEW_KERNELS, CommandLine.parse(text))));
    // After any edit of this file, the next kernel update rewrites every entry from it.
    defaults().ifPresent(line -> saved.add(new Saved("/etc/default/grub", line)));
    return saved;
  }

  @Override
  public List<Change> save(WantedArguments wanted) {
    List<String> restored = replacedByDropped(wanted);
    CommandLine mended =
        wanted.mended(
            new CommandLine(Stream.concat(entry.words().stream(), restored.stream()).toList()));
    List<String> remove =
        saved().stream().flatMap(each -> wanted.conflictsIn(each.line()).stream()).toList();
    // grubby drops every word that shares a key with an added one, so the user's pci= arguments are
    // added again.
    List<String> add =
        Stream.of(
                wanted.words().stream().filter(word -> !word.equals(WantedArguments.REALLOC)),
                restored.stream(),
                mended.setting("pci").stream())
            .flatMap(words -> words)
            .toList();
    List<String> original = undone(entry.words());
    Command note = NodeFiles.ROOT.write(EDITS, "644", editsBetween(original, mended.words()));
    List<Command> commands = new ArrayList<>(List.of(note));
    if (defaults().isPresent()) {
      String word = wanted.words().get(0);
      commands.add(Command.script(Grubby.class, "grubby-defaults.sh", "prepare", word).asRoot());
    }
    commands.add(update(remove, add));
    return List.of(
        Change.of("Set the kernel arguments with grubby", commands.toArray(Command[]::new))
            .withDiff(Diff.of(entry.words(), mended.words())));
  }

  @Override
  public Removal removal() {
    if (batch.file(EDITS).isEmpty()) {
      return Removal.of(List.of());
    }
    CommandLine restored = new CommandLine(undone(entry.words()));
    List<String> remove = edits("+ ").stream().filter(entry.words()::contains).toList();
    List<String> add =
        edits("- ").stream()
            .flatMap(word -> restored.setting(CommandLine.key(word)).stream())
            .toList();
    List<Change> changes = new ArrayList<>();
    if (!restored.equals(entry)) {
      changes.add(
          Change.of("Restore the kernel arguments with grubby", update(remove, add))
              .withDiff(Diff.of(entry.words(), restored.words())));
    }
    changes.add(Change.of("Delete " + EDITS, NodeFiles.ROOT.delete(EDITS)));
    return Removal.of(changes);
  }

  /** What a purge leaves on a node whose boot entries grubby no longer shows. */
  static Removal unreachable(BatchRead batch) {
    Removal none = Removal.of(List.of());
    return batch.file(EDITS).isEmpty()
        ? none
        : none.leaving("The kernel arguments listed in " + EDITS + ": grubby shows no boot entry");
  }

  private Optional<CommandLine> defaults() {
    return batch.output(DEFAULTS).exitCode() == 127
        ? Optional.empty()
        : Optional.of(CommandLine.parse(batch.read(DEFAULTS)));
  }

  /** Returns the node's original values for the arguments that the cluster file no longer lists. */
  private List<String> replacedByDropped(WantedArguments wanted) {
    List<String> keys = wanted.dropped().stream().map(CommandLine::key).toList();
    List<String> replaced =
        edits("- ").stream().filter(word -> keys.contains(CommandLine.key(word))).toList();
    List<String> conflicts = wanted.conflictsIn(new CommandLine(replaced));
    return replaced.stream().filter(word -> !conflicts.contains(word)).toList();
  }

  /** The words as they would be without strixup. A value that the user set since then stays. */
  private List<String> undone(List<String> words) {
    List<String> rest = new ArrayList<>(words);
    rest.removeAll(edits("+ "));
    CommandLine users = new CommandLine(rest);
    for (String word : edits("- ")) {
      String key = CommandLine.key(word);
      if (!rest.contains(word) && (key.equals("pci") || users.setting(key).isEmpty())) {
        rest.add(word);
      }
    }
    return rest;
  }

  /**
   * The text of {@link #EDITS}. Unlike a diff, it omits a word that only moved, because an undo
   * must keep that word.
   */
  static String editsBetween(List<String> original, List<String> edited) {
    List<String> replaced = new ArrayList<>(original);
    edited.forEach(replaced::remove);
    List<String> added = new ArrayList<>(edited);
    original.forEach(added::remove);
    return Stream.concat(
            replaced.stream().map(word -> "- " + word), added.stream().map(word -> "+ " + word))
        .collect(joining("\n", "", "\n"));
  }

  private List<String> edits(String sign) {
    return batch
        .text(EDITS)
        .lines()
        .filter(line -> line.startsWith(sign))
        .map(line -> line.substring(sign.length()))
        .toList();
  }

  /** Only ALL also reaches /etc/default/grub and the arguments of kernels installed later. */
  private static Command update(List<String> remove, List<String> add) {
    Command update = Command.of("grubby", "--update-kernel=ALL").asRoot();
    if (!remove.isEmpty()) {
      update = update.with("--remove-args=" + safe(remove));
    }
    return add.isEmpty() ? update : update.with("--args=" + safe(add));
  }

  /** grubby hands the words to sed with little escaping. */
  private static String safe(List<String> words) {
    for (String word : words) {
      if (!word.matches("[\\w.,:=@+-]+")) {
        throw new StepFailure(
            new Problem(
                "grubby cannot safely rewrite the kernel argument " + word,
                "",
                "Take that argument out of the boot entries, try again, then put it back."));
      }
    }
    return String.join(" ", words.stream().distinct().toList());
  }
}
