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
      "Bring the cluster to what the file says.",
      "Always safe: starts a run, re-attaches to one, or hands it the edited file."
    },
    footer = "%nExamples:%n  strixup apply%n  strixup apply cluster.yaml --yes --detach")
final class ApplyCommand extends RunCommand {
  private static final Submission.Preview BLIND =
      Submission.Preview.of(
          List.of(
              "A run is open and not every node is in reach, so there is no plan to show. The run gets the file."));

  @Option(names = "--detach", description = "Start the run and return at once.")
  boolean detach;

  @Option(names = "--no-restore", description = "Leave a change that fails in place, to debug it.")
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
    // A node may be out of reach only if a run is open, which may be rebooting it.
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

  /** With --yes, the plan is worked out only to learn whether this machine will be rebooted. */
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
