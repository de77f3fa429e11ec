package dev.strixup.cli.workspace;

import dev.strixup.cli.view.RunView;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.runs.EarlierStates;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.States;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** Finds a cluster's record and its runs for a command. */
public record RunLookup(CommandContext context) {

  /** Starts no engine: one that is stopped would take up its runs. */
  public RecordView record(ClusterAccess file) {
    return new RecordView(
        context.home(), file, context.modules(), () -> earlierStates(file.cluster()));
  }

  /**
   * For a command that has not logged in yet. On a computer that has never met the nodes, the user
   * may have to trust their host keys first.
   */
  public RecordView logInAndRead(ClusterAccess file) {
    RecordView view = record(file);
    boolean firstContact =
        view.unreachable().isPresent() && view.states().applied() == null && view.refused();
    return firstContact
            && InteractiveLogin.asUser(file, context.terminal()).attempt().size()
                < file.nodeIndexes().size()
        ? record(file)
        : view;
  }

  private States earlierStates(Cluster file) {
    try {
      if (context.engine().local() ? context.engine().serverRunning() : context.hasEngine()) {
        return context.ask(
            runs -> new EarlierStates(context.home(), Optional.of(runs.earlier())).read(file));
      }
    } catch (CannotContinue | BadInput leftToOtherCommands) {
      // The files alone may only miss how the last run has ended.
    }
    return new EarlierStates(context.home(), Optional.empty()).read(file);
  }

  /** Starts no engine where there has never been one. */
  public Situation situation(RecordView view) {
    return context.hasEngine() ? context.ask(runs -> runs.situation(view)) : Situation.of(view);
  }

  public RunStarter starter(ClusterAccess file) {
    RunStarter.Client client =
        new RunStarter.Client() {
          @Override
          public <T> T ask(Function<Runs, T> question) {
            return context.ask(question);
          }

          @Override
          public Situation look() {
            if (context.hasEngine()) {
              context.startEngine();
            }
            return situation(record(file));
          }

          @Override
          public void say(String line) {
            context.terminal().tell(line);
          }

          @Override
          public void sleep(Duration time) {
            Parallel.sleep(time);
          }
        };
    return new RunStarter(context.home(), file, context.modules(), client);
  }

  /** A local engine has one owner, so a run with another key is one whose key was lost. */
  public boolean abandonForeign(String cluster) {
    return context.engine().local()
        && context.hasEngine()
        && context.ask(runs -> runs.abandonForeign(cluster));
  }

  public Run requireRun(Situation now, ClusterFile file) {
    return now.latest()
        .orElseThrow(
            () ->
                nothingKnown(
                    now.view(),
                    file.name() + " has had no run yet",
                    "Start one with: strixup apply " + file.path()));
  }

  /** The run that is open in this engine, for which no node is asked, or else the latest. */
  public Run runToSteer(ClusterFile file) {
    Optional<Run> open =
        context.hasEngine()
            ? context.ask(runs -> runs.latest(file.name())).filter(Run::open)
            : Optional.empty();
    if (open.isPresent()) {
      return open.get();
    }
    Run run = requireRun(situation(logInAndRead(context.accessDespiteSettings(file))), file);
    if (run.open() && !run.here()) {
      throw new CannotContinue(
          "Run %d of %s is %s on another computer"
              .formatted(run.line().number(), file.name(), Words.lower(run.status().state())),
          "",
          "Run this command there, or take the cluster over with: strixup apply " + file.path());
    }
    return run;
  }

  /** What the record lacks may only be unknown, if no node has answered. */
  public CannotContinue nothingKnown(RecordView view, String problem, String remedy) {
    String evidence =
        view.unreachable()
            .map(why -> "No node could be asked for its record: " + why.problem())
            .orElse("");
    return new CannotContinue(problem, evidence, remedy);
  }

  public RunView view(Run run) {
    String page =
        run.here()
            ? context.engine().service().orElseThrow().page(run.line().workflowId(), run.runId())
            : "";
    return new RunView(run, page);
  }
}
