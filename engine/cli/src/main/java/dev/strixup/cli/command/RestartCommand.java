package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.ModelChoice;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.RunKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Restart the services or reboot the nodes, and verify them.",
      "It uses the last good state, even if the cluster file has changed."
    },
    footer = "%nExamples:%n  strixup restart%n  strixup restart --reboot --yes")
final class RestartCommand extends RunCommand {
  private static final String REBOOTS =
      "This reboots %s, and then verifies the cluster. An encrypted disk will need its"
          + " passphrase.";
  private static final String RESTARTS =
      "This stops the services on %s, starts them, and verifies them. A node that needs a"
          + " reboot is rebooted.";

  private static final String WITHOUT =
      "This restarts the servers that do not need %s, with their installed settings.";

  @Option(names = "--reboot", description = "Reboot every node.")
  boolean reboot;

  @Mixin ModelOption model = new ModelOption();

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(reboot && model.name != null, "--reboot and --model cannot be used together");
    RunKind kind = reboot ? RunKind.REBOOT : RunKind.RESTART;
    Submission submission = Submission.fromRecord(context, context.read(path), kind);
    return submission.join().orElseGet(() -> restart(submission, kind, terminal));
  }

  private int restart(Submission submission, RunKind kind, Terminal terminal) {
    ClusterAccess access =
        reboot ? submission.logIn(submission::lastGood) : submission.accessTo(submission::lastGood);
    Cluster good = access.cluster();
    ModelChoice.require(good, model.name);
    Set<Integer> absent = reboot ? Set.of() : new InteractiveLogin(access, terminal).requireHead();
    if (!absent.isEmpty()) {
      Set<String> names = new TreeSet<>(absent.stream().map(good.nodeNames()::get).toList());
      return submission.perform(
          new Request.RestartWithout(names, Optional.ofNullable(model.name)),
          next -> Submission.Preview.of(List.of(WITHOUT.formatted(String.join(", ", names)))),
          yes,
          false);
    }
    if (submission.fileDiffers()) {
      terminal.note(
          "warning: the file differs from the last good state, which this restores. To"
              + " use the file's settings, run apply.");
    }
    String notice =
        model.name != null
            ? "This restarts the model " + model.name + ", and verifies it."
            : (reboot ? REBOOTS : RESTARTS).formatted(Words.nodes(good.nodeNames()));
    return submission.perform(
        new Request.Again(kind, Optional.ofNullable(model.name)),
        next -> new Submission.Preview(List.of(notice), node -> reboot, true),
        yes,
        false);
  }
}
