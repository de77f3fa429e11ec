package dev.strixup.cli.command;

import dev.strixup.api.Upgrade;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.States;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Upgrade the image, kernel and GPU firmware, and roll back if they fail.",
      "The new versions are kept only if the model answers correctly and is about as fast"
          + " as before."
    },
    footer = "%nExamples:%n  strixup upgrade%n  strixup upgrade --image --yes")
final class UpgradeCommand extends RunCommand {
  @Option(
      names = "--image",
      description = "Upgrade only the image, to the version that its tag now points to.")
  boolean image;

  @Option(names = "--system", description = "Upgrade only the kernel and the GPU firmware.")
  boolean system;

  @Option(names = "--retry", description = "Also try versions that have failed before.")
  boolean retry;

  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    Submission submission = Submission.fromRecord(context, file, RunKind.UPGRADE);
    return submission.join().orElseGet(() -> upgrade(submission, file, context, terminal));
  }

  private int upgrade(
      Submission submission, ClusterFile file, CommandContext context, Terminal terminal) {
    ClusterAccess access = submission.logIn(submission::lastGood);
    LiveState live = new LiveState(access, context.modules());
    States states = submission.situation().states();
    submission.requireSound(live);
    if (submission.fileDiffers()) {
      terminal.note(
          "warning: the file differs from what was applied. This upgrades what was applied.");
    }
    LiveState.Offer ofImage =
        image || !system ? live.newer(Upgrade.Part.IMAGE) : LiveState.Offer.NONE;
    LiveState.Offer ofSystem =
        system || !image ? live.newer(Upgrade.Part.SYSTEM) : LiveState.Offer.NONE;
    Versions offered = ofImage.versions().overlaidWith(ofSystem.versions());
    Versions wanted = retry ? offered : offered.without(states.skipped());
    for (String skipped : offered.without(wanted).movesFrom(Versions.NONE)) {
      terminal.tell(
          "Skipping %s, which has failed before. --retry tries it again.".formatted(skipped));
    }
    submission.warn(Stream.of(ofImage, ofSystem).flatMap(it -> it.warnings().stream()).toList());
    if (wanted.isEmpty()) {
      return submission.current(file.name() + " is current: there is nothing newer to install.");
    }
    // The plan cannot yet name the nodes that a new kernel will reboot.
    boolean mayReboot = !wanted.without(ofImage.versions()).isEmpty();
    return submission.perform(
        new Request.Upgrade(wanted, file.leastSpeed()),
        next ->
            Submission.Preview.ofMove(
                "Newer: ", next, context.dryRun(access.to(next.manifest())), mayReboot),
        yes,
        false);
  }
}
