package dev.strixup.cli.workspace;

import dev.strixup.api.Inspection;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.cli.view.LiveView;
import dev.strixup.runtime.Parallel;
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
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Asks the modules' subjects what each node shows now. It begins at once, and goes on aside. */
public final class LiveLook {
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final ClusterAccess access;
  private final List<Map.Entry<String, Subject<?>>> subjects;
  private final List<NodeLook> looks;

  public LiveLook(CommandContext context, ClusterAccess access) {
    this.access = access;
    subjects = List.copyOf(context.subjects(access.cluster().modules()).entrySet());
    looks = access.nodeIndexes().stream().map(NodeLook::new).toList();
  }

  public LiveView view() {
    return new LiveView(
        access.cluster().name(), looks.stream().map(look -> Parallel.join(look.seen)).toList());
  }

  /** Waits for answers that came too late, so that a slow node's questions do not pile up. */
  void settle() {
    looks.forEach(look -> Parallel.ends(look.work, PATIENCE));
  }

  /** A node that is slow is shown with what it has said in time. */
  private final class NodeLook {
    private final int node;
    private final StepContext steps = new StepContext(access);
    private final SortedMap<Integer, List<Table>> tables = new ConcurrentSkipListMap<>();
    private final List<Boolean> serving = new CopyOnWriteArrayList<>();
    private final List<Boolean> reachable = new CopyOnWriteArrayList<>();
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
      steps.connection(node);
      List<Runnable> questions = new ArrayList<>();
      for (int place = 0; place < subjects.size(); place++) {
        questions.addAll(questions(place, subjects.get(place).getValue()));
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
      Inspection<S> inspection =
          steps.inspection(subjects.get(place).getKey(), subject.settings(), node, List.of());
      Runnable status = () -> tables.put(place, subject.status(inspection));
      List<Runnable> questions = new ArrayList<>(List.of(status));
      if (node == 0) {
        subject
            .modelServer()
            .ifPresent(server -> questions.add(() -> serving.add(server.serving(inspection))));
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
      Optional<Boolean> answers =
          serving.stream().reduce(Boolean::logicalOr).map(any -> any && !reachable.contains(false));
      if (!whole && told.isEmpty() && answers.isEmpty()) {
        return LiveView.Node.silent(name(), "no answer in " + PATIENCE.toSeconds() + " s");
      }
      return new LiveView.Node(
          name(), LiveView.UP, told, whole ? answers : Optional.of(answers.orElse(false)));
    }

    private String name() {
      return access.cluster().nodeNames().get(node);
    }
  }
}
