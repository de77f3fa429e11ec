package dev.strixup.cli.command;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.strixup.api.Subject;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.NodeLogs;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;

@Command(
    description = "Show a service's log, from one node or from all.",
    footer =
        "%nExamples:%n  strixup logs -f%n  strixup logs --all --since 10m%n"
            + "  strixup logs --node second --service NAME")
final class LogsCommand extends FileCommand {
  private static final int USUAL_LINES = 100;

  @Option(
      names = {"-f", "--follow"},
      description = "Keep printing new lines.")
  boolean follow;

  @Option(
      names = {"-n", "--lines"},
      paramLabel = "N",
      description = "How many past lines to show (default: 100, or all with --since).")
  @Nullable Integer lines;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Start at an age or a time: 10m, 2h, 1d, 14:30 or '2026-05-01 14:30'.")
  @Nullable String since;

  @Option(
      names = "--node",
      paramLabel = "NAME",
      description = "The node (default: the first that runs the service).")
  String node = "";

  @Option(
      names = {"-a", "--all"},
      description = "Every node that runs the service, in the order of time.")
  boolean all;

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "The service (default: the one that serves the model).")
  String service = "";

  record Report(List<String> lines, String node, String service) {}

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(lines != null && lines < 0, "--lines cannot be negative");
    refuseIf(follow && json, "--follow has no end, so it cannot give one JSON object");
    refuseIf(all && !node.isEmpty(), "--all and --node exclude each other");
    Optional<String> start =
        Optional.ofNullable(since)
            .map(when -> Since.forJournal(when, ZonedDateTime.now(ZoneId.systemDefault())));
    ClusterAccess access = context.access(context.check(path));
    List<String> names = access.cluster().nodeNames();
    if (!node.isEmpty() && !names.contains(node)) {
      throw new BadInput("No node is called " + Mistake.quote(node), Keys.suggest(node, names));
    }
    Subject.Log log = choose(context, access);
    List<Integer> nodes = nodes(access, log);
    List<String> kept = new ArrayList<>();
    NodeLogs logs =
        new NodeLogs(
            access,
            terminal,
            start.map(from -> startingAt(from, log)).orElse(log.command()),
            json ? kept::add : terminal::verbatim);
    boolean whole = all ? logs.ofAll(nodes, follow) : logs.ofOne(nodes.get(0));
    terminal.object(new Report(kept, all ? "" : names.get(nodes.get(0)), log.service()));
    return whole ? 0 : ExitCode.FAILED;
  }

  private Subject.Log choose(CommandContext context, ClusterAccess access) {
    List<Subject.Log> logs = new ArrayList<>();
    context.subjects(access.cluster().modules()).entrySet().stream()
        .sorted(Comparator.comparing(module -> module.getValue().modelServer().isPresent()))
        .forEach(module -> logs.addAll(0, logs(access, module.getKey(), module.getValue())));
    return logs.stream()
        .filter(log -> service.isEmpty() || service.equals(log.service()))
        .filter(log -> !nodes(access, log).isEmpty())
        .findFirst()
        .orElseThrow(
            () ->
                new BadInput(
                    "There is no such service" + (node.isEmpty() ? "" : " on " + node),
                    logs.isEmpty()
                        ? "None of the chosen modules runs one."
                        : Keys.suggest(
                            service, logs.stream().map(Subject.Log::service).distinct().toList())));
  }

  private List<Integer> nodes(ClusterAccess access, Subject.Log log) {
    return access.nodeIndexes().stream()
        .filter(log.targets()::includes)
        .filter(index -> node.isEmpty() || node.equals(access.cluster().nodeNames().get(index)))
        .toList();
  }

  private dev.strixup.api.Command startingAt(String start, Subject.Log log) {
    refuseIf(
        !log.command().arguments().get(0).equals("journalctl"),
        "The log of " + log.service() + " is not in the journal, so --since cannot search it");
    List<String> limit = lines == null ? List.of("--lines=all") : List.of();
    return log.command().with("--since=" + start).with(limit);
  }

  private <S> List<Subject.Log> logs(ClusterAccess access, String module, Subject<S> subject) {
    return subject.logs(
        access.settings(module, subject.settings()),
        requireNonNullElse(lines, USUAL_LINES),
        follow);
  }

  /** Only the installed modules know their services, and they are loaded only for the help. */
  @CommandLine.Spec
  void nameServicesInHelp(CommandSpec logs) {
    logs.usageMessage()
        .sectionMap()
        .put(
            UsageMessageSpec.SECTION_KEY_FOOTER_HEADING,
            help ->
                help.createHeading(
                    "%nServices, named after their modules: %s.%n", modulesWithLogs(logs)));
  }

  private static String modulesWithLogs(CommandSpec logs) {
    CommandContext context = ((RootCommand) logs.root().userObject()).context();
    return context.subjects(List.copyOf(context.modules().keySet())).entrySet().stream()
        .filter(module -> hasLogs(module.getValue()))
        .map(Map.Entry::getKey)
        .collect(joining(", "));
  }

  /** A subject cannot be asked without settings, and the help has no cluster file. */
  private static boolean hasLogs(Subject<?> subject) {
    return Arrays.stream(subject.getClass().getMethods())
        .anyMatch(method -> method.getName().equals("logs") && !method.isDefault());
  }
}
