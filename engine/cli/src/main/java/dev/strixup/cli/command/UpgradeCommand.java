package dev.strixup.cli.command;

import dev.strixup.api.Upgrade;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.Move;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.runs.RunKind;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Move to newer versions, and go back if they fail.",
      "They are kept only if the model answers right, and is about as fast as before."
    },
    footer = "%nExamples:%n  strixup upgrade%n  strixup upgrade --image --yes")
final class UpgradeCommand extends FileCommand {
  @Option(names = "--image", description = "Only to what the image's tag is now.")
  boolean image;

  @Option(names = "--system", description = "Only the kernel and the GPU's firmware.")
  boolean system;

  @Option(names = "--retry", description = "Also try versions that have failed before.")
  boolean retry;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  boolean yes;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Move move = new Move(workspace, file, RunKind.UPGRADE);
    return move.join().orElseGet(() -> upgrade(move, file, workspace, terminal));
  }

  private int upgrade(Move move, ClusterFile file, CommandContext workspace, Terminal terminal) {
    ClusterAccess access = move.logIn(move.proven().lastGood().orElseThrow());
    LiveState live = new LiveState(access, workspace.modules());
    requireSound(move, live);
    if (checkIfPossible(file, workspace)
        .filter(it -> !move.proven().isGood(it.cluster()))
        .isPresent()) {
      terminal.note(
          "warning: the file differs from what was applied. This upgrades what was applied.");
    }
    LiveState.Offer ofImage =
        image || !system ? live.newer(Upgrade.Part.IMAGE) : LiveState.Offer.NONE;
    LiveState.Offer ofSystem =
        system || !image ? live.newer(Upgrade.Part.SYSTEM) : LiveState.Offer.NONE;
    Versions offered = ofImage.versions().overlaidWith(ofSystem.versions());
    Versions wanted = retry ? offered : offered.without(move.proven().bad());

    for (String skipped : offered.without(wanted).movesFrom(Versions.NONE)) {
      terminal.tell(
          "Skipping %s, which has failed before. --retry tries it again.".formatted(skipped));
    }
    move.warn(Stream.of(ofImage, ofSystem).flatMap(it -> it.warnings().stream()).toList());
    if (wanted.isEmpty()) {
      return move.current(file.name() + " is current: there is nothing newer to move to.");
    }

    boolean mayReboot = !wanted.without(ofImage.versions()).isEmpty();
    return move.perform(
        access,
        trials -> trials.upgrade(wanted, file.leastSpeed()),
        mayReboot,
        () -> confirmUnless(yes, terminal));
  }

  /** There must be something to compare with, and to go back to. */
  private void requireSound(Move move, LiveState live) {
    boolean applied = move.last().filter(last -> last.done() && !last.takenDown()).isPresent();
    if (!applied || !move.proven().intact(move.last())) {
      throw new CannotContinue(
          live.access().cluster().name() + " is not in a proven state, so nothing was changed",
          "It was taken down, or its last run has not ended well",
          "Bring it up first: strixup apply " + path);
    }
    if (!live.serving().orElse(true)) {
      throw new CannotContinue(
          live.access().cluster().name() + " is not serving, so nothing was changed",
          "",
          "strixup status says why, and strixup apply brings it up.");
    }
  }
}
