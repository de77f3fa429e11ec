package dev.strixup.cli.command;

import dev.strixup.cli.view.ProblemView;
import dev.strixup.cli.view.TableView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.Submission;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.FullDisk;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.runtime.nodes.Teardown;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.record.Recorder;
import dev.strixup.runtime.record.Superseded;
import dev.strixup.runtime.runs.NextRun;
import dev.strixup.runtime.runs.Request;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.workflows.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {"Stop serving, and free the memory.", "Run apply to start serving again."},
    footer =
        "%nExamples:%n  strixup down%n  strixup down --power-off%n  strixup down --purge --yes")
final class DownCommand extends RunCommand {
  @Option(
      names = "--purge",
      description = "Also remove what strixup added. Model weights and your own edits are kept.")
  boolean purge;

  @Option(
      names = "--power-off",
      description = "Switch the nodes off. They serve again when you switch them on.")
  boolean powerOff;

  @Override
  int run(CommandContext context, Terminal terminal) {
    ClusterFile file = context.read(path);
    Request.Down request = new Request.Down(purge, powerOff);
    ClusterAccess access = context.access(context.check(file));
    InteractiveLogin login = new InteractiveLogin(access, terminal);
    SortedMap<Integer, RuntimeException> unusable = login.attempt();
    if (!context.hasEngine()) {
      login.require(unusable);
    }
    try {
      context.startEngine();
    } catch (CannotContinue | BadInput broken) {
      login.require(unusable);
      return withoutEngine(request, access, String.valueOf(broken.getMessage()), context);
    }
    context.lookup().abandonForeign(file.name());
    Submission submission = new Submission(context, file, access, request.kind());
    if (powerOff && submission.situation().running().filter(DownCommand::switchesOff).isEmpty()) {
      submission.outwait();
    }
    return submission
        .join()
        .orElseGet(
            () -> {
              login.require(unusable);
              return submission.perform(
                  request, next -> preview(access.to(next.manifest()), context), yes, false);
            });
  }

  private static boolean switchesOff(Run run) {
    return run.line().labels().switchesOff();
  }

  private Submission.Preview preview(ClusterAccess access, CommandContext context) {
    if (yes) {
      return Submission.Preview.of(List.of());
    }
    if (powerOff && !purge) {
      return Submission.Preview.of(List.of(switchOffNotice(access)));
    }
    Teardown teardown = teardown(access, context);
    List<String> lines = new ArrayList<>();
    try {
      teardown.preview().stream().flatMap(DownCommand::lines).forEach(lines::add);
    } catch (Teardown.Failure failure) {
      throw ProblemView.failure(List.of(failure.problem()));
    }
    boolean changes = powerOff || !lines.isEmpty();
    lines.addAll(ProblemView.warnings(teardown.warnings()));
    if (powerOff) {
      lines.add(switchOffNotice(access));
    }
    return new Submission.Preview(lines, node -> false, changes);
  }

  private static String switchOffNotice(ClusterAccess access) {
    return "This switches off %s. strixup cannot switch a node on."
        .formatted(Words.nodes(access.cluster().nodeNames()));
  }

  /**
   * Takes the cluster down without the engine, so that this works even with a broken state folder.
   */
  private int withoutEngine(
      Request.Down request, ClusterAccess file, String why, CommandContext context) {
    if (powerOff) {
      throw new CannotContinue(
          "Switching the nodes off needs the engine",
          why,
          "Omit --power-off to stop serving without the engine.");
    }
    Terminal terminal = context.terminal();
    RecordView view = context.lookup().record(file);
    NextRun next = request.plan(new RunPlanner(view.requireOwn(), file, context.modules()));
    Submission.Preview preview = preview(file.to(next.manifest()), context);
    preview.lines().forEach(terminal::tell);
    if (!yes && preview.needsConsent()) {
      terminal.confirm("Go ahead?");
    }
    // A worker may still be executing a run, using the key that it read at startup.
    if (FullDisk.at(context.home()).isEmpty()) {
      context.engine().stop();
    }
    terminal.note(
        "warning: %s. Continuing without the engine. Cancel any open run once that is fixed."
            .formatted(why));
    ClusterAccess access = file.to(next.withoutEngine(view.record()));
    Teardown teardown = teardown(access, context);
    List<Teardown.Part> done = new ArrayList<>();
    try {
      Recorder.around(
          context.home(),
          access,
          terminal::note,
          () ->
              teardown.perform(
                  part -> {
                    lines(part).forEach(terminal::line);
                    done.add(part);
                  }));
    } catch (Teardown.Failure failure) {
      throw ProblemView.failure(List.of(failure.problem()));
    } catch (Superseded superseded) {
      throw ProblemView.failure(List.of(superseded.problem()));
    }
    List<StoredTable> left = List.of(Tables.stored(Teardown.left(done)));
    int changes = done.stream().mapToInt(part -> part.changes().size()).sum();
    terminal.lines(ProblemView.warnings(teardown.warnings()));
    terminal.lines(TableView.text(left));
    terminal.line(
        "%s is down: %s.".formatted(file.cluster().name(), Words.count(changes, "change")));
    Map<String, Object> object = new TreeMap<>(Map.of("changes", changes));
    TableView.addTo(object, left);
    terminal.object(object);
    return 0;
  }

  private Teardown teardown(ClusterAccess access, CommandContext context) {
    return new Teardown(access, context.modules(), (purge ? OneOff.PURGE : OneOff.DOWN).id());
  }

  private static Stream<String> lines(Teardown.Part part) {
    return part.changes().stream()
        .map(change -> "* %s [%s]: %s".formatted(part.node(), part.step(), change.summary()));
  }
}
