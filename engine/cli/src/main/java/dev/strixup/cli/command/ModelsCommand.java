package dev.strixup.cli.command;

import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.cli.view.DiskView;
import dev.strixup.cli.view.RecommendedView;
import dev.strixup.cli.view.TableView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.ModuleChoice;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.DiskUse;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.workflows.StoredTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "List recommended models, and check which fit your nodes.",
      "With a cluster file, also show what is served and what is on disk.",
      "With ORG/NAME, check whether that Hugging Face model fits."
    },
    customSynopsis = "strixup models [-h] [--json] [FILE] [ORG/NAME]",
    footer = "%nExamples:%n  strixup models%n  strixup models openai/gpt-oss-120b")
final class ModelsCommand extends LeafCommand {
  private static final Pattern MODEL =
      Pattern.compile("(?!.*\\.(ya?ml|json)$)\\w[\\w.-]*/\\w[\\w.-]*(:\\w[\\w./-]*)?");

  @Parameters(
      arity = "0..2",
      paramLabel = "FILE|ORG/NAME",
      hideParamSyntax = true,
      description = "The cluster file (default: cluster.yaml), a model, or both.")
  List<String> words = new ArrayList<>();

  private final List<StoredTable> tables = new ArrayList<>();

  @Override
  int run(CommandContext context, Terminal terminal) {
    Predicate<String> isModel =
        word ->
            MODEL.matcher(word).matches() && !Files.isRegularFile(context.resolve(Path.of(word)));
    Optional<String> model = only(isModel);
    Optional<Path> named = only(isModel.negate()).map(Path::of);
    Optional<ClusterAccess> access =
        named
            .or(
                () ->
                    Optional.of(FileCommand.USUAL)
                        .filter(file -> model.isPresent() || Files.exists(context.resolve(file))))
            .map(context::read)
            .map(context::logIn);
    List<String> chosen = access.map(known -> known.cluster().modules()).orElse(List.of());
    Optional<DiskView> disk = Optional.empty();
    Map<String, Object> object = new LinkedHashMap<>();
    List<String> recommended = List.of();
    if (model.isPresent()) {
      context
          .subjects(chosen)
          .forEach((module, subject) -> fit(module, subject, access.orElseThrow(), model.get()));
      if (tables.isEmpty()) {
        throw new BadInput(
            "None of the file's modules serves a model",
            "Add a serving engine to the cluster file.");
      }
    } else {
      RecommendedView view =
          new RecommendedView(new Engines(context.modules(), List.of()).offers(nodes(access)));
      object.put("recommended", view.json());
      recommended = view.text(false);
      // This list needs no access to the hub, so it is shown before the tables that do.
      terminal.lines(recommended);
      Set<String> modules = ModuleChoice.usualWith(chosen, context.modules()).modules().keySet();
      context
          .subjects(List.copyOf(modules))
          .forEach((module, subject) -> catalog(module, subject, access));
      disk = access.map(known -> lookAtNodes(context, known));
    }
    List<String> lines = new ArrayList<>(TableView.text(tables));
    TableView.addTo(object, tables);
    disk.ifPresent(
        view -> {
          lines.addAll(view.byUse());
          object.put("onDisk", view.json());
        });
    terminal.lines(lines.stream().skip(recommended.isEmpty() ? 1 : 0).toList());
    terminal.object(object);
    return 0;
  }

  private Optional<String> only(Predicate<String> test) {
    List<String> found = words.stream().filter(test).toList();
    if (found.size() > 1) {
      throw new BadInput(
          "Of " + String.join(" and ", found) + ", one must be a cluster file and one a model",
          "Write the model as ORGANISATION/NAME.");
    }
    return found.stream().findFirst();
  }

  /** Adds the table of served models, and returns what is on disk. */
  private DiskView lookAtNodes(CommandContext context, ClusterAccess access) {
    Map<String, Subject<?>> engines =
        ServedModel.engines(context.subjects(access.cluster().modules()));
    var columns =
        List.of(
            Table.text("model", "Model"),
            Table.text("commit", "Commit"),
            Table.number("context", "Context"));
    AsApplied applied = AsApplied.of(context, access);
    LiveState live = new LiveState(applied.access(), context.modules());
    List<ClusterAccess> servers = ServedModel.measurable(live).toList();
    if (!servers.isEmpty()) {
      List<List<String>> rows =
          Parallel.map(servers, server -> ServedModel.of(server, live.of(server).subjects()))
              .stream()
              .flatMap(Optional::stream)
              .map(ServedModel::served)
              .map(now -> List.of(now.model(), "%.12s".formatted(now.commit()), "" + now.context()))
              .distinct()
              .toList();
      add(List.of(new Table("served", "Served", columns, rows)));
    }
    return new DiskView(
        DiskUse.of(access, context.modules(), applied.view().states())
            .read(engines::containsKey)
            .all());
  }

  private <S> void fit(String module, Subject<S> subject, ClusterAccess access, String model) {
    StepContext steps = new StepContext(withSettingsOf(module, access));
    subject
        .modelServer()
        .map(it -> it.fit(steps.inspection(module, subject.settings(), 0, List.of()), model))
        .ifPresent(this::add);
  }

  private <S> void catalog(String module, Subject<S> subject, Optional<ClusterAccess> access) {
    subject
        .modelServer()
        .map(
            server ->
                server.catalog(
                    access
                        .map(known -> withSettingsOf(module, known))
                        .filter(known -> known.cluster().sections().containsKey(module))
                        .map(known -> known.settings(module, subject.settings())),
                    nodes(access)))
        .ifPresent(this::add);
  }

  /**
   * With several models, uses the settings of the first one that has this module, on all the nodes.
   */
  private static ClusterAccess withSettingsOf(String module, ClusterAccess access) {
    return access.views().stream()
        .map(ClusterAccess::cluster)
        .filter(view -> view.chosen().contains(module))
        .findFirst()
        .map(view -> access.to(view.unscoped().on(access.cluster().nodes())))
        .orElse(access);
  }

  private static List<Node> nodes(Optional<ClusterAccess> access) {
    return access.map(known -> new StepContext(known).nodes()).orElse(List.of());
  }

  private void add(List<Table> more) {
    more.stream().map(Tables::stored).forEach(tables::add);
  }
}
