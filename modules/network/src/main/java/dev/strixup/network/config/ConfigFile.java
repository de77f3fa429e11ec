package dev.strixup.network.config;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Removal;
import dev.strixup.network.node.LinkTraining;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A network manager that reads text files. strixup adds one of its own, and edits none of the
 * user's.
 */
sealed interface ConfigFile extends FabricConfig permits NetworkdConfig, Ifupdown {
  String HEADING =
      "# The cluster's fabric. strixup wrote this, and `strixup down --purge` deletes it.\n";

  NetworkSetup setup();

  String path();

  String text(WantedLink wanted);

  /** Whether the user's own files give the interface these settings at every boot. */
  boolean isHandBuilt(WantedLink wanted);

  /** Makes the saved settings live. */
  List<Command> activation(WantedLink wanted);

  /** Deletes the file, and has the manager release the interface. */
  List<Command> deletion();

  default List<Command> writing(String text) {
    return List.of(NodeFiles.ROOT.write(path(), "644", text));
  }

  @Override
  default boolean isSaved(WantedLink wanted) {
    return found().map(text(wanted).strip()::equals).orElseGet(() -> isHandBuilt(wanted));
  }

  @Override
  default List<String> faults(WantedLink wanted) {
    return List.of();
  }

  @Override
  default boolean isStarting(WantedLink wanted) {
    return isSaved(wanted)
        && setup().live().addresses().isEmpty()
        && LinkTraining.afterBoot(setup().node());
  }

  @Override
  default List<Change> changes(WantedLink wanted) {
    Optional<PriorState> prior = PriorState.from(setup().batch());
    if (prior.isPresent()
        && !(prior.get().file().equals(path())
            && prior.get().link().device().equals(wanted.device()))) {
      List<Change> undo = setup().removal(prior.get()).changes();
      if (!undo.isEmpty()) {
        return undo;
      }
    }
    List<Change> changes = new ArrayList<>();
    if (!isSaved(wanted)) {
      String text = text(wanted);
      LiveLink before =
          prior
              .map(PriorState::link)
              .filter(link -> link.device().equals(wanted.device()))
              .orElse(setup().live());
      List<Command> save = new ArrayList<>();
      save.add(new PriorState(before, path(), digest(text)).write());
      save.addAll(writing(text));
      changes.add(change("Write " + path(), save).withDiff(Diff.of(found().orElse(""), text)));
    }
    changes.add(change("Give " + wanted.device() + " its address and MTU", activation(wanted)));
    return changes;
  }

  /** Undoes strixup's changes. The setup must be that of the interface in the prior state. */
  default Removal removal(PriorState prior) {
    if (found().filter(text -> !digest(text).equals(prior.digest())).isPresent()) {
      return Removal.of(List.of()).leaving(path() + ", which is not as strixup wrote it");
    }
    List<Command> commands = new ArrayList<>(deletion());
    if (setup().live().exists()) {
      commands.addAll(setup().live().become(prior.link()));
    }
    commands.add(PriorState.DELETE);
    return Removal.of(
        List.of(change("Delete " + path() + ", and put " + setup().device() + " back", commands)));
  }

  /** Returns the commands that apply the settings directly, without the manager. */
  default List<Command> byHand(WantedLink wanted) {
    List<Command> commands = new ArrayList<>();
    if (wanted.connectedMode()) {
      String mode = LiveLink.folder(wanted.device()) + "mode";
      commands.add(Command.of("tee", mode).withInput("connected\n").asRoot());
    }
    commands.addAll(setup().live().become(LiveLink.of(wanted)));
    return commands;
  }

  default Optional<String> found() {
    return setup().batch().file(path());
  }

  private static String digest(String text) {
    return Digest.ofInputs(List.of(text.strip()));
  }

  private static Change change(String summary, List<Command> commands) {
    return Change.of(summary, commands.toArray(Command[]::new));
  }
}
