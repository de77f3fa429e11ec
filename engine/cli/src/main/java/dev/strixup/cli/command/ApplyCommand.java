package dev.strixup.cli.command;

import dev.strixup.cli.view.PlanView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.OwnReboot;
import dev.strixup.cli.workspace.RunFollower;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunKind;
import dev.strixup.workflows.Status;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Bring the cluster to what the file says.",
      "Always safe: starts a run, re-attaches to one, or hands it the edited file."
    },
    footer = "%nExamples:%n  strixup apply%n  strixup apply cluster.yaml --yes --detach")
final class ApplyCommand extends FileCommand {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask before changing and rebooting nodes.")
  boolean yes;

  @Option(names = "--detach", description = "Start the run and return at once.")
  boolean detach;

  @Option(names = "--no-restore", description = "Leave a change that fails in place, to debug it.")
  boolean noRestore;

  @Override
  int run(CommandContext workspace, Terminal terminal) {
    ClusterFile file = workspace.read(path);
    Submission submission = new Submission(workspace, file);
    yes |= submission.agreed();
    Optional<Status> joined =
        submission
            .underWay()
            .map(Run::status)
            .filter(run -> yes || run.state() == Status.State.RUNNING)
            .filter(run -> run.digest().equals(submission.digest()));
    if (joined.isPresent()) {
      terminal.line(
          "Joining the run that started at " + Words.date(joined.get().startedAt()) + ".");
    } else {
      showAndAsk(submission, workspace, terminal);
      submission.agree();
      if (!yes) {
        submission.lookAgain();
      }
    }
    RunFollower follower =
        new RunFollower(workspace, file, submission.submit(!noRestore), RunKind.APPLY);
    return detach ? follower.report(follower.look()) : follower.follow(submission.underWay());
  }

  private void showAndAsk(Submission submission, CommandContext workspace, Terminal terminal) {
    if (!submission.allInReach()) {
      if (!yes) {
        terminal.tell(
            "A run is under way and not every node is in reach, so there is no plan to show.");
        confirm(terminal, "Hand the file to the run?");
      }
      return;
    }
    OwnReboot ownReboot = submission.ownReboot();
    if (yes && !ownReboot.possible()) {
      return;
    }
    PlanView plan = workspace.survey(submission.access());
    boolean rebootsItself = ownReboot.due(plan::reboots);
    if (yes) {
      terminal.lines(plan.text());
    } else {
      terminal.tell(plan.text());
    }
    if (rebootsItself) {
      ownReboot.announce();
    }
    if (!yes) {
      confirm(terminal, "Go ahead?");
    }
    if (rebootsItself) {
      ownReboot.prepare();
    }
    terminal.line("");
  }
}
