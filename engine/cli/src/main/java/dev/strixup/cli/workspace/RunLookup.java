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

  /**
   * Reads the record. It does not start the engine, because that would resume the engine's runs.
   */
  public RecordView record(ClusterAccess file) {
    return new RecordView(
        context.home(), file, context.modules(), () -> earlierStates(file.cluster()));
  }

  /**
   * Reads the record for a command that has not logged in yet. If this computer has never connected
   * to the nodes, the user may have to trust their host keys first.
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
      // Fall back to the files, which at worst lack the outcome of the last run.
    }
    return new EarlierStates(context.home(), Optional.empty()).read(file);
  }

  /**
   * Returns the cluster's situation. It does not start an engine if this state folder has never had
   * one.
   */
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

  /**
   * Abandons a run that was started with another key. A local engine has one owner, so that run's
   * key must have been lost.
   */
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

  /**
   * Returns the run that is open in this engine, without contacting any node, or else the latest
   * run.
   */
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

  /**
   * Builds the error for something missing from the record. If no node answered, the error says so,
   * since the data may exist.
   */
  public CannotContinue nothingKnown(RecordView view, String problem, String remedy) {
    String evidence =
        view.unreachable()
            .map(why -> "The record could not be read from any node: " + why.problem())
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
