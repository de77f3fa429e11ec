package dev.strixup.cli.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.workspace.CommandContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.UsageMessageSpec;

/** The command tree. */
@Command(
    name = "strixup",
    mixinStandardHelpOptions = true,
    versionProvider = RootCommand.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "",
    description = "Sets up AMD Strix Halo machines to serve language models.",
    footer = {
      "%nExamples:",
      "  strixup init ops@halo-a ops@halo-b",
      "  strixup apply",
      "%nExit codes: 0 success, 1 failure, 2 bad usage or input, 3 parked."
    })
public final class RootCommand implements Callable<Integer> {
  /** What a user wants to do, in the order of the help. */
  private enum Task {
    START("Set up a cluster"),
    USE("Use it"),
    CHANGE("Change or stop it"),
    MEND("When something is wrong"),
    EXTEND("Manage strixup itself");

    private final String heading;

    Task(String heading) {
      this.heading = heading;
    }
  }

  private record Entry(Task task, Supplier<Object> command) {}

  private static final Map<String, Entry> COMMANDS = new LinkedHashMap<>();

  static {
    add(Task.START, "init", InitCommand::new);
    add(Task.START, "validate", ValidateCommand::new);
    add(Task.START, "plan", PlanCommand::new);
    add(Task.START, "apply", ApplyCommand::new);
    add(Task.USE, "status", StatusCommand::new);
    add(Task.USE, "connect", ConnectCommand::new);
    add(Task.USE, "logs", LogsCommand::new);
    add(Task.USE, "models", ModelsCommand::new);
    add(Task.USE, "bench", BenchCommand::new);
    add(Task.USE, "watch", WatchCommand::new);
    add(Task.CHANGE, "restart", RestartCommand::new);
    add(Task.CHANGE, "upgrade", UpgradeCommand::new);
    add(Task.CHANGE, "tune", TuneCommand::new);
    add(Task.CHANGE, "rollback", RollbackCommand::new);
    add(Task.CHANGE, "prune", PruneCommand::new);
    add(Task.CHANGE, "down", DownCommand::new);
    add(Task.MEND, "doctor", DoctorCommand::new);
    add(Task.MEND, "resume", ResumeCommand::new);
    add(Task.MEND, "cancel", CancelCommand::new);
    add(Task.MEND, "history", HistoryCommand::new);
    add(Task.MEND, "ui", UiCommand::new);
    add(Task.EXTEND, "steps", StepsCommand::new);
    add(Task.EXTEND, "schema", SchemaCommand::new);
    add(Task.EXTEND, "bundles", BundlesCommand::new);
    add(Task.EXTEND, "engine", EngineCommand::new);
    add(Task.EXTEND, "worker", WorkerCommand::new);
    add(Task.EXTEND, "completion", CompletionCommand::new);
  }

  private final @Nullable CommandContext context;

  private RootCommand(@Nullable CommandContext context) {
    this.context = context;
  }

  /** Returns the full command tree, for help and completion. Its commands cannot be run. */
  public static CommandLine tree() {
    return commandLine(null);
  }

  /** Only the command that is named is built, since reading annotations is slow. */
  static CommandLine commandLine(@Nullable CommandContext context, String... arguments) {
    CommandLine line = new CommandLine(new RootCommand(context));
    boolean named = arguments.length > 0 && COMMANDS.containsKey(arguments[0]);
    COMMANDS.forEach(
        (name, entry) -> {
          if (!named || name.equals(arguments[0])) {
            line.addSubcommand(name, entry.command().get());
          }
        });
    line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, RootCommand::byTask);
    return line;
  }

  private static void add(Task task, String name, Supplier<Object> command) {
    COMMANDS.put(name, new Entry(task, command));
  }

  private static String byTask(CommandLine.Help help) {
    StringBuilder text = new StringBuilder();
    for (Task task : Task.values()) {
      Map<String, CommandLine.Help> commands = new LinkedHashMap<>(help.subcommands());
      commands.keySet().removeIf(name -> requireNonNull(COMMANDS.get(name)).task() != task);
      text.append(help.createHeading("%n" + task.heading + ":%n"))
          .append(help.commandList(commands));
    }
    return text.toString();
  }

  CommandContext context() {
    return requireNonNull(context);
  }

  @Override
  public Integer call() {
    tree().getUsageMessage(CommandLine.Help.Ansi.OFF).lines().forEach(context().terminal()::note);
    return ExitCode.BAD_INPUT;
  }

  /** The version of the JAR. */
  static final class Version implements CommandLine.IVersionProvider {
    static String number() {
      return requireNonNullElse(
          RootCommand.class.getPackage().getImplementationVersion(), "unreleased");
    }

    @Override
    public String[] getVersion() {
      return new String[] {"strixup " + number()};
    }
  }
}
