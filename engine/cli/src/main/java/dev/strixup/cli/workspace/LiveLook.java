package dev.strixup.cli.workspace;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Scope;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.cli.view.LiveView;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.runtime.nodes.Tables;
import dev.strixup.workflows.StoredTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

/**
 * Asks the modules' subjects for each node's current status. The queries start immediately and run
 * in the background.
 */
public final class LiveLook {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final ClusterAccess access;
  private final List<Part> parts = new ArrayList<>();
  private final List<LiveView.Model> unasked = new ArrayList<>();
  private final Map<Integer, LiveView.Model> models = new ConcurrentHashMap<>();
  private final List<NodeLook> looks;

  /** A module's subject, and the view of the cluster that it has. */
  private record Part(ClusterAccess view, String module, Subject<?> subject, int server) {}

  public LiveLook(CommandContext context, ClusterAccess access) {
    this.access = access;
    for (ClusterAccess view : access.views()) {
      Cluster cluster = view.cluster();
      context
          .subjects(cluster)
          .forEach(
              (module, subject) -> {
                parts.add(new Part(view, module, subject, unasked.size()));
                if (subject.modelServer().isPresent()) {
                  String name =
                      Optional.ofNullable(cluster.scope())
                          .map(Scope::model)
                          .orElseGet(
                              () ->
                                  new StoredCluster(cluster)
                                      .checked(context.modules())
                                      .fields()
                                      .getOrDefault("model", module));
                  unasked.add(
                      new LiveView.Model(name, ModelServer.State.FAILED, cluster.nodeNames()));
                }
              });
    }
    looks = access.nodeIndexes().stream().map(NodeLook::new).toList();
  }

  public LiveView view() {
    List<LiveView.Node> nodes = looks.stream().map(look -> Parallel.join(look.seen)).toList();
    List<LiveView.Model> servers =
        IntStream.range(0, unasked.size())
            .mapToObj(at -> models.getOrDefault(at, unasked.get(at)))
            .toList();
    return new LiveView(
        access.cluster().name(), nodes, servers, access.cluster().placement() != null);
  }

  /** Waits for late answers, so that queries to a slow node do not pile up. */
  void settle() {
    looks.forEach(look -> Parallel.ends(look.work, PATIENCE));
  }

  /** The queries to one node. A slow node is shown with the answers that arrived in time. */
  private final class NodeLook {
    private final int node;
    private final SortedMap<Integer, List<Table>> tables = new ConcurrentSkipListMap<>();
    private final List<Boolean> reachable = new CopyOnWriteArrayList<>();
    private final AtomicBoolean toldOfAServer = new AtomicBoolean();
    private final CompletableFuture<Boolean> work;
    private final CompletableFuture<LiveView.Node> seen;

    NodeLook(int node) {
      this.node = node;
      work = Parallel.start(this::askAll);
      seen =
          work.copy()
              .completeOnTimeout(false, PATIENCE.toSeconds(), TimeUnit.SECONDS)
              .thenApply(this::soFar)
              .exceptionally(
                  failure ->
                      LiveView.Node.silent(
                          name(), StepErrors.explain(failure, "of a module").problem()));
    }

    private boolean askAll() {
      access.connect(node);
      List<Runnable> questions = new ArrayList<>();
      for (int place = 0; place < parts.size(); place++) {
        if (parts.get(place).view().cluster().nodeNames().contains(name())) {
          questions.addAll(questions(place, parts.get(place).subject()));
        }
      }
      Parallel.map(
          questions,
          question -> {
            question.run();
            return true;
          });
      return true;
    }

    private <S> List<Runnable> questions(int place, Subject<S> subject) {
      Part part = parts.get(place);
      List<String> names = part.view().cluster().nodeNames();
      Inspection<S> inspection =
          new StepContext(part.view())
              .inspection(part.module(), subject.settings(), names.indexOf(name()), List.of());
      Runnable status = () -> tables.put(place, labelled(part, subject.status(inspection)));
      List<Runnable> questions = new ArrayList<>(List.of(status));
      if (inspection.node().isHead()) {
        subject
            .modelServer()
            .ifPresent(server -> questions.add(() -> note(part, server.condition(inspection))));
        subject
            .entrance()
            .ifPresent(
                entrance -> questions.add(() -> reachable.add(entrance.answers(inspection))));
      }
      return questions;
    }

    private LiveView.Node soFar(boolean whole) {
      List<StoredTable> told =
          tables.values().stream().flatMap(List::stream).map(Tables::stored).toList();
      if (!whole && told.isEmpty() && !toldOfAServer.get()) {
        return LiveView.Node.silent(name(), "no answer in " + PATIENCE.toSeconds() + " s");
      }
      return new LiveView.Node(name(), LiveView.UP, told, !reachable.contains(false));
    }

    private void note(Part part, ModelServer.Condition now) {
      toldOfAServer.set(true);
      LiveView.Model model = unasked.get(part.server());
      List<String> nodes = model.nodes().stream().limit(now.nodes()).toList();
      models.put(part.server(), new LiveView.Model(model.name(), now.state(), nodes));
    }

    /**
     * In a cluster with several models, adds a first column with the model's name to each table.
     */
    private List<Table> labelled(Part part, List<Table> own) {
      Scope server = part.view().cluster().scope();
      return server == null
          ? own
          : own.stream()
              .map(it -> Tables.withColumn(it, Table.text("name", "Name"), server.label()))
              .toList();
    }

    private String name() {
      return access.cluster().nodeNames().get(node);
    }
  }
}
