package dev.strixup.cli.command;

import dev.strixup.api.StepFailure;
import dev.strixup.cli.view.PlacementView;
import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.OwnReboot;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Conflicts;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.RunKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Make the cluster match the cluster file.",
      "It is safe to repeat. If an apply is already running or parked, that run continues"
          + " with the current file."
    },
    footer = "%nExamples:%n  strixup apply%n  strixup apply cluster.yaml --yes --detach")
final class ApplyCommand extends RunCommand {
  private static final Submission.Preview BLIND =
      Submission.Preview.of(
          List.of(
              "No plan can be shown, because a run is open and a node is unreachable. The"
                  + " run will continue with this file."));

  @Option(names = "--detach", description = "Start the run and return without following it.")
  boolean detach;

  @Option(
      names = "--no-restore",
      description = "Do not roll back a failed change, so that you can debug it.")
  boolean noRestore;

  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    ClusterFile.Checked checked = context.check(file);
    ClusterAccess access = context.access(checked);
    try {
      checked.secrets().forEach(access::reveal);
    } catch (StepFailure missing) {
      throw new BadInput(path + ": " + missing.problem().problem(), missing.problem().remedy());
    }
    context.wakeEngine();
    context.takeOverLogins(access);
    InteractiveLogin login = new InteractiveLogin(access, terminal);
    SortedMap<Integer, RuntimeException> unusable = login.attempt();
    Submission submission = new Submission(context, file, access, RunKind.APPLY);
    // An unreachable node is acceptable only while a run is open, since the run may be rebooting
    // it.
    boolean joins = submission.situation().action(RunKind.APPLY) == Conflicts.Action.JOIN;
    if (!joins && !unusable.isEmpty()) {
      login.require(submission.situation().view().allAnswered() ? login.attempt() : unusable);
    }
    boolean blind = joins && !unusable.isEmpty();
    return submission.perform(
        new Request.Apply(checked.cluster(), !noRestore),
        next -> blind ? BLIND : preview(context, access.to(next.manifest()), submission),
        yes,
        detach);
  }

  /** With --yes, the plan is computed only to find out whether this machine will be rebooted. */
  private Submission.Preview preview(
      CommandContext context, ClusterAccess access, Submission submission) {
    Optional<Cluster> before = submission.situation().states().lastApplied().map(Applied::cluster);
    List<String> lines = new ArrayList<>(new PlacementView(access.cluster(), before).text());
    if (yes && OwnReboot.ownNode(access, node -> true).isEmpty()) {
      return Submission.Preview.of(lines);
    }
    PlanView plan = context.dryRun(access);
    lines.addAll(plan.text());
    return new Submission.Preview(lines, plan::reboots, true);
  }
}
