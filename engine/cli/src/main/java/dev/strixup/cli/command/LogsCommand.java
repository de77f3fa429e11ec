package dev.strixup.cli.command;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.strixup.api.Scope;
import dev.strixup.api.Subject;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.ModelChoice;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;

@Command(
    description = "Show a service's log from one node or all nodes.",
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
      description =
          "Show lines newer than an age or a time: 10m, 2h, 1d, 14:30 or '2026-05-01 14:30'.")
  @Nullable String since;

  @Option(
      names = "--node",
      paramLabel = "NAME",
      description = "The node (default: the first that runs the service).")
  String node = "";

  @Option(
      names = {"-a", "--all"},
      description = "Show every node that runs the service, merged in time order.")
  boolean all;

  @Option(
      names = "--service",
      paramLabel = "NAME",
      description = "The service (default: the one that serves the model).")
  String service = "";

  @Mixin ModelOption model = new ModelOption();

  /** A service's log, and the view of the cluster whose nodes have it. */
  private record Source(ClusterAccess view, Subject.Log log) {
    Optional<String> model() {
      return Optional.ofNullable(view.cluster().scope()).map(Scope::model);
    }
  }

  record Report(List<String> lines, String node, String service) {}

  @Override
  int run(CommandContext context, Terminal terminal) {
    refuseIf(lines != null && lines < 0, "--lines cannot be negative");
    refuseIf(follow && json, "--follow and --json cannot be used together");
    refuseIf(all && !node.isEmpty(), "--all and --node cannot be used together");
    Optional<String> start =
        Optional.ofNullable(since)
            .map(when -> Since.forJournal(when, ZonedDateTime.now(ZoneId.systemDefault())));
    ClusterAccess whole = context.access(context.check(path));
    List<String> names = whole.cluster().nodeNames();
    if (!node.isEmpty() && !names.contains(node)) {
      throw new BadInput("No node is called " + Mistake.quote(node), Keys.suggest(node, names));
    }
    List<Source> sources = choose(context, whole);
    Subject.Log log = sources.get(0).log();
    List<Integer> nodes =
        sources.stream().flatMap(it -> nodes(it).stream()).map(names::indexOf).toList();
    List<String> kept = new ArrayList<>();
    NodeLogs logs =
        new NodeLogs(
            whole,
            terminal,
            at -> {
              Subject.Log own =
                  sources.stream()
                      .filter(it -> nodes(it).contains(names.get(at)))
                      .findFirst()
                      .orElseThrow()
                      .log();
              return start.map(from -> startingAt(from, own)).orElse(own.command());
            },
            json ? kept::add : terminal::verbatim);
    boolean complete = all ? logs.ofAll(nodes, follow) : logs.ofOne(nodes.get(0));
    terminal.object(new Report(kept, all ? "" : names.get(nodes.get(0)), log.service()));
    return complete ? 0 : ExitCode.FAILED;
  }

  /** Selects one service, and returns its log for each replica that runs it on a requested node. */
  private List<Source> choose(CommandContext context, ClusterAccess file) {
    ClusterAccess access =
        file.cluster().placement() == null ? file : AsApplied.of(context, file).access();
    Set<ClusterAccess> views = new LinkedHashSet<>(ModelChoice.servers(access, model.name));
    if (model.name == null) {
      views.add(access);
    }
    List<Source> known = new ArrayList<>();
    for (ClusterAccess view : views) {
      List<Subject.Log> logs = new ArrayList<>();
      context.subjects(view.cluster()).entrySet().stream()
          .sorted(Comparator.comparing(module -> module.getValue().modelServer().isPresent()))
          .forEach(module -> logs.addAll(0, logs(view, module.getKey(), module.getValue())));
      logs.forEach(log -> known.add(new Source(view, log)));
    }
    List<Source> matching =
        known.stream()
            .filter(it -> service.isEmpty() || service.equals(it.log().service()))
            .filter(it -> !nodes(it).isEmpty())
            .toList();
    if (matching.isEmpty()) {
      List<String> services = known.stream().map(it -> it.log().service()).distinct().toList();
      throw new BadInput(
          "There is no such service" + (node.isEmpty() ? "" : " on " + node),
          known.isEmpty()
              ? "None of the cluster's modules runs a service."
              : Keys.suggest(service, services));
    }
    Source first = matching.get(0);
    first
        .model()
        .filter(name -> model.name == null)
        .ifPresent(
            name ->
                context
                    .terminal()
                    .note("This is the log of " + name + ". --model chooses another."));
    return matching.stream()
        .filter(
            it ->
                it.model().equals(first.model())
                    && it.log().service().equals(first.log().service()))
        .toList();
  }

  /** Returns the names of the requested nodes that have this log. */
  private List<String> nodes(Source source) {
    return source.view().nodeIndexes().stream()
        .filter(source.log().targets()::includes)
        .map(source.view().cluster().nodeNames()::get)
        .filter(name -> node.isEmpty() || node.equals(name))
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

  /**
   * Lists the services in the help. Only the installed modules know their services, so the modules
   * are loaded, but only when the help is shown.
   */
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

  /**
   * Uses reflection, because calling the method needs settings and the help has no cluster file.
   */
  private static boolean hasLogs(Subject<?> subject) {
    return Arrays.stream(subject.getClass().getMethods())
        .anyMatch(method -> method.getName().equals("logs") && !method.isDefault());
  }
}
