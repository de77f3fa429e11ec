package dev.strixup.containers;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Table;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A systemd user unit that starts at boot and is always restarted. With the usual template, the
 * container has the service's {@link #name}, and starts only once its {@link PortFilter} is in
 * place.
 */
public record UserService(String subject) {
  /**
   * The desired definition of the service.
   *
   * @param cleanup runs after each stop
   * @param files in the service's {@link #folder}; a change to any restarts the service
   * @param liveFiles files that the service rereads while it runs, so a change needs no restart
   * @param template the unit's text, with the placeholders of {@code user.service}
   */
  public record Definition(
      String description,
      List<String> command,
      List<String> cleanup,
      List<ManagedFile> files,
      List<ManagedFile> liveFiles,
      String template) {

    public Definition(
        String description,
        List<String> command,
        List<String> cleanup,
        List<ManagedFile> files,
        List<ManagedFile> liveFiles) {
      this(
          description,
          command,
          cleanup,
          files,
          liveFiles,
          Command.resource(UserService.class, "user.service"));
    }

    public Definition(
        String description, List<String> command, List<String> cleanup, List<ManagedFile> files) {
      this(description, command, cleanup, files, List.of());
    }

    /** Returns a hash of the inputs. It omits secrets, because the hash is shown. */
    public String inputs() {
      return Digest.ofInputs(
          Stream.of(command, cleanup, files.stream().map(Definition::content).toList())
              .flatMap(List::stream)
              .toList());
    }

    private static String content(ManagedFile file) {
      return file.secret() ? file.path() : file.text();
    }
  }

  /**
   * The observed state of the service.
   *
   * @param active systemd's state, such as active, activating or inactive
   * @param inputs the hash with which it last started
   * @param restarts how often systemd has restarted it since it was last started explicitly
   * @param age the seconds since it last started
   */
  public record State(String active, boolean enabled, String inputs, long restarts, long age) {
    /** Whether the service is running, or systemd is about to restart it. */
    public boolean started() {
      return List.of("active", "activating", "deactivating").contains(active);
    }

    private boolean startedAs(Definition wanted) {
      return started() && inputs.equals(wanted.inputs());
    }

    public String summary() {
      if (active.equals("active")) {
        return "running";
      }
      return started() ? "restarting" : "stopped";
    }
  }

  public String name() {
    return "strixup-" + subject;
  }

  /** The folder for the service's files, relative to the home folder. */
  public String folder() {
    return ".local/share/strixup/" + subject;
  }

  /** The same folder, as containers see it. */
  public String folderInside() {
    return "/strixup/" + subject;
  }

  /** The folder for files that no container may see. A purge deletes it too. */
  public String stateFolder() {
    return ".local/state/strixup/" + subject;
  }

  public ManagedFile file(String name, String text) {
    return ManagedFile.user(folder() + "/" + name, text);
  }

  public State state(Node node) {
    Fields fields = Fields.parse(node.read(control("state")), '=');
    return new State(
        fields.get("ActiveState"),
        fields.get("UnitFileState").equals("enabled"),
        fields.get("inputs"),
        fields.number("NRestarts").orElse(0),
        fields.number("age").orElse(0));
  }

  /**
   * Returns the state of a service that a step depends on. Throws if the service is stopped, so
   * that {@code doctor} leaves the fault to the service's own step, which names the right node and
   * fixes it.
   */
  public State requireStarted(Node node) {
    State state = state(node);
    if (!state.started()) {
      throw new StepFailure(
          problem("does not run on " + node.name(), node.probe(log(20, false)).text()));
    }
    return state;
  }

  /** Returns the changes that make the service run as defined, or empty if it already does. */
  public Optional<Finding.Drift> drift(Node node, Definition wanted) {
    List<Change> live = writes(node, wanted.liveFiles());
    List<Change> read = writes(node, readAtStart(wanted));
    State state = state(node);
    boolean current = read.isEmpty() && state.startedAs(wanted);
    if (current && !live.isEmpty()) {
      return Optional.of(
          Finding.drift(live).because(problem("has other settings", live.get(0).diff())));
    }
    if (current && state.enabled()) {
      return Optional.empty();
    }
    if (current) {
      return Optional.of(
          Finding.drift(Change.of("Enable " + name(), control("enable")))
              .because(problem("would not start at boot", "")));
    }
    List<Change> writes = Stream.concat(live.stream(), read.stream()).toList();
    // Programs are listed by name only, because their diffs would bury those of the settings.
    String diff =
        writes.stream()
            .map(write -> isProgram(write) ? "+ " + write.summary() : write.diff())
            .filter(lines -> !lines.isEmpty())
            .collect(Collectors.joining("\n"));
    Change start =
        Change.of(
            state.started() ? restartSummary() : startSummary(),
            shell -> {
              shell.run(control("outdate"));
              writes.forEach(write -> write.action().apply(shell));
              shell.run(restart());
            });
    return Optional.of(
        Finding.drift((state.started() ? start.interrupting() : start).withDiff(diff))
            .because(
                state.started()
                    ? problem("runs with another image, other settings or other files", diff)
                    : notRunning(node)));
  }

  /**
   * Whether this run repairs a service that another release of strixup installed. A manual edit is
   * not mistaken for that, because it leaves the unit's hash unchanged.
   */
  public boolean staysAsInstalled(Inspection<?> inspection, Definition wanted) {
    Node node = inspection.node();
    return inspection.repairing()
        && NodeFiles.USER
            .read(node, unitPath())
            .filter(unit -> !unit.contains(wanted.inputs()))
            .isPresent()
        && writes(node, wanted.files()).stream().anyMatch(UserService::isProgram);
  }

  /** Returns the change that starts the service as installed, or empty if it is already started. */
  public Optional<Finding.Drift> driftAsInstalled(Node node) {
    return state(node).started()
        ? Optional.empty()
        : Optional.of(
            Finding.drift(Change.of(startSummary(), restart())).because(notRunning(node)));
  }

  /** The warning for a service that {@link #staysAsInstalled}. */
  public Problem notApplied() {
    return new Problem(
        "This release's version of " + name() + " is not applied yet",
        "",
        "Run `strixup apply`, which restarts it.");
  }

  /** Whether the change would start the service, or restart it. */
  public boolean isStartedBy(Change change) {
    return List.of(startSummary(), restartSummary()).contains(change.summary());
  }

  /** If the finding would restart the running service, adds what that means for its users. */
  public Finding noticeOfRestart(Finding finding, String notice) {
    return finding instanceof Finding.Drift drift
            && drift.changes().stream().map(Change::summary).anyMatch(restartSummary()::equals)
        ? drift.fact(subject + StepSpec.NOTICE, notice)
        : finding;
  }

  private static boolean isProgram(Change write) {
    return write.summary().matches(".*\\.(py|sh)|.*/signatures.json");
  }

  private String startSummary() {
    return "Start " + name();
  }

  private String restartSummary() {
    return "Update and restart " + name();
  }

  // The unit is written last, because a service that restarts by itself midway must not claim the
  // new hash.
  private List<ManagedFile> readAtStart(Definition wanted) {
    return Stream.concat(
            wanted.files().stream(), Stream.of(ManagedFile.user(unitPath(), unit(wanted))))
        .toList();
  }

  private static List<Change> writes(Node node, List<ManagedFile> files) {
    return ManagedFile.suspect(node, files).stream()
        .flatMap(file -> file.drift(node, ArgumentDiff::of).stream())
        .toList();
  }

  private Problem notRunning(Node node) {
    return problem("is not running", node.probe(log(5, false)).text());
  }

  private Problem problem(String what, String evidence) {
    return new Problem("The service " + name() + " " + what, evidence, "Run `strixup apply`.");
  }

  public Command restart() {
    return control("restart");
  }

  public Command log(int lines, boolean follow) {
    Command log =
        Command.of("journalctl", "--no-pager", "--quiet", "--identifier=" + name())
            .with("--output=short-iso", "--no-hostname", "--all", "--lines=" + lines);
    return follow ? log.with("--follow") : log;
  }

  /** This service's row in the table of services that {@code status} shows. */
  public Table statusRow(Node node, String state, String detail) {
    return Table.of(
            "services",
            "Services",
            Table.text("node", "Node"),
            Table.text("service", "Service"),
            Table.text("state", "State"),
            Table.text("detail", "Detail"))
        .row(node.name(), subject, state, detail);
  }

  /** Stopping also disables, so that a reboot does not undo it. */
  public Removal removal(Node node, Removal.Depth depth) {
    List<Change> changes = new ArrayList<>();
    List<String> left = new ArrayList<>();
    State state = state(node);
    if (state.started() || state.enabled()) {
      changes.add(Change.of("Stop " + name(), control("stop")).interrupting());
    }
    if (depth == Removal.Depth.PURGE) {
      Removal unit = UnitFile.removal(node, NodeFiles.USER, unitPath());
      left.addAll(unit.left());
      if (!unit.changes().isEmpty() || exists(node, folder()) || exists(node, stateFolder())) {
        changes.addAll(unit.changes());
        changes.add(
            Change.of(
                "Delete ~/" + folder(),
                control("forget"),
                Command.of("rm", "-rf", "--", stateFolder(), folder())));
      }
      if (exists(node, unitPath() + ".d")) {
        left.add("~/" + unitPath() + ".d, your own additions to the unit");
      }
    }
    return new Removal(changes, left);
  }

  private String unit(Definition wanted) {
    return UnitFile.signed(
        Template.fillText(
            wanted.template(),
            Map.of(
                "name", name(),
                "description", wanted.description(),
                "inputs", wanted.inputs(),
                "command", UnitFile.commandLine(wanted.command()),
                "cleanup", UnitFile.commandLine(wanted.cleanup()))));
  }

  private String unitPath() {
    return ".config/systemd/user/" + name() + ".service";
  }

  private Command control(String verb) {
    return Command.script(UserService.class, "service.sh", verb, name());
  }

  private static boolean exists(Node node, String path) {
    return node.probe(Command.of("test", "-e", path)).ok();
  }
}
