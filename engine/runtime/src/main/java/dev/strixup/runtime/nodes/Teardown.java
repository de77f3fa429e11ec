package dev.strixup.runtime.nodes;

import static java.util.stream.Collectors.toSet;

import dev.strixup.api.Change;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Scope;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.api.Table;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Removes what steps own from the nodes, last step first. A failure on a node that the cluster no
 * longer lists becomes a warning. A connection failure on any other node is thrown, so that the
 * caller can wait and retry.
 */
public final class Teardown {
  /** What one step would do, or did, on one node. */
  public record Part(String step, String node, List<Change> changes, List<String> left) {}

  /** A step's removal failed on a node. */
  public static final class Failure extends RuntimeException {
    private final transient StoredProblem problem;

    Failure(StoredProblem problem) {
      super(problem.problem());
      this.problem = problem;
    }

    public StoredProblem problem() {
      return problem;
    }
  }

  private record Place(ClusterAccess access, String step, int node) {
    Cluster.Member member() {
      return access.cluster().nodes().get(node);
    }

    String bootId() {
      return access.connect(node).bootId();
    }
  }

  private final ClusterAccess access;
  private final Map<String, ModuleContents> modules;
  private final String id;
  private final OneOff kind;
  private final Map<String, StoredProblem> givenUp = new ConcurrentHashMap<>();

  /** {@code access} must refer to the manifest that contains this teardown. */
  public Teardown(ClusterAccess access, Map<String, ModuleContents> modules, String id) {
    this.access = access;
    this.modules = modules;
    this.id = id;
    kind = OneOff.of(id).orElseThrow();
  }

  /** Returns what the teardown would do, without changing anything. */
  public List<Part> preview() {
    List<Place> all = lastFirst().stream().flatMap(List::stream).toList();
    return Parallel.map(all, place -> visit(place, false)).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /**
   * Performs the teardown. Each step inspects the node again when its turn comes, because earlier
   * removals have changed it.
   */
  public void perform(Consumer<Part> done) {
    for (List<Place> step : lastFirst()) {
      Parallel.map(step, place -> visit(place, true)).forEach(part -> part.ifPresent(done));
    }
  }

  /** The numbers of the servers that it may stop. */
  public List<Integer> servers() {
    return lastFirst().stream()
        .flatMap(List::stream)
        .map(place -> place.access().cluster().scopeOf(place.step()).map(Scope::number).orElse(0))
        .distinct()
        .toList();
  }

  /** Warnings about what could not be removed so far. */
  public List<StoredProblem> warnings() {
    return givenUp.keySet().stream().sorted().map(givenUp::get).toList();
  }

  /** What stays on the nodes. */
  public static Table left(List<Teardown.Part> parts) {
    return new Table(
        "left",
        "Left on the nodes",
        List.of(Table.text("node", "Node"), Table.text("what", "What")),
        parts.stream()
            .flatMap(part -> part.left().stream().map(what -> List.of(part.node(), what)))
            .distinct()
            .toList());
  }

  private List<List<Place>> lastFirst() {
    List<List<Place>> steps = new ArrayList<>();
    for (Cluster former : access.manifest().teardowns().getOrDefault(id, List.of())) {
      ClusterAccess then = access.to(former);
      List<Integer> affected =
          former.steps().stream().flatMap(entry -> entry.nodes().stream()).distinct().toList();
      Parallel.map(affected, node -> reach(new Place(then, "", node)));
      for (Plan.Entry entry : former.steps()) {
        steps.add(entry.nodes().stream().map(node -> new Place(then, entry.id(), node)).toList());
      }
    }
    Collections.reverse(steps);
    return steps;
  }

  /**
   * Connects to a dropped node in advance, so that an unreachable one costs a single wait instead
   * of one per step.
   */
  private boolean reach(Place place) {
    if (dropped(place) && !givenUp.containsKey(place.member().name())) {
      try {
        place.access().connect(place.node());
      } catch (ConnectionLost | Refusal away) {
        giveUp(place, StepErrors.explain(away, ""));
      }
    }
    return true;
  }

  private Optional<Part> visit(Place place, boolean change) {
    String module = Cluster.moduleOf(place.step());
    if (dropped(place) && givenUp.containsKey(place.member().name())) {
      return Optional.empty();
    }
    if (!modules.containsKey(module)) {
      givenUp.put(" " + module, noBundle(module));
    }
    Set<String> stillWanted = dropped(place) ? bootsThatWant(place) : Set.of();
    Collection<String> listed = dropped(place) ? access.boots().values() : Set.of();
    try {
      return Optional.ofNullable(modules.get(module))
          .flatMap(contents -> contents.step(place.step()))
          .filter(step -> kind != OneOff.RESTART || !step.outlastsRestart())
          .filter(step -> !stillWanted.contains(place.bootId()))
          .map(step -> remove(step, place, depth(step, place, listed), change));
    } catch (RuntimeException | LinkageError thrown) {
      Throwable cause = StepErrors.unwrap(thrown);
      if (!dropped(place) && (cause instanceof ConnectionLost || cause instanceof Refusal)) {
        throw (RuntimeException) cause;
      }
      Problem problem = StepErrors.explain(thrown, module);
      if (!dropped(place)) {
        throw new Failure(StoredProblems.at(place.member().name(), place.step(), problem));
      }
      giveUp(place, problem);
      return Optional.empty();
    }
  }

  /**
   * A machine that is still listed, under another address or user, keeps its keys, tokens and
   * access.
   */
  private Removal.Depth depth(Step<?> step, Place place, Collection<String> listedBoots) {
    boolean purge =
        dropped(place)
            ? step.holdsTrust() && !listedBoots.contains(place.bootId())
            : kind == OneOff.PURGE;
    return purge ? Removal.Depth.PURGE : Removal.Depth.STOP;
  }

  private <S> Part remove(Step<S> step, Place place, Removal.Depth depth, boolean change) {
    StepContext context = new StepContext(place.access()).forStep(place.step());
    Removal removal = step.removal(context.inspection(step, place.node(), List.of()), depth);
    if (change) {
      NodeLock lock = new NodeLock(access, place.step() + "." + place.node());
      Shell shell = context.shell(place.node(), lock);
      removal.changes().forEach(due -> due.action().apply(shell));
    }
    return new Part(place.step(), place.member().name(), removal.changes(), removal.left());
  }

  private boolean dropped(Place place) {
    return access.cluster().nodes().stream()
        .noneMatch(node -> node.login().equals(place.member().login()));
  }

  /**
   * Returns the boot ids of the listed nodes that still need the step. A node that seems dropped
   * may just be listed under another address.
   */
  private Set<String> bootsThatWant(Place place) {
    Cluster now = access.cluster();
    String user = place.member().endpoint().user();
    return access.nodeIndexes().stream()
        .filter(
            node -> !kind.takesDown() && now.allModules().contains(Cluster.moduleOf(place.step())))
        .filter(node -> now.nodes().get(node).endpoint().user().equals(user))
        .map(node -> access.connect(node).bootId())
        .collect(toSet());
  }

  private void giveUp(Place place, Problem why) {
    Cluster.Member node = place.member();
    givenUp.put(
        node.name(),
        new StoredProblem(
            node.name(),
            kind.id(),
            "The file no longer lists %s, and its services and secrets could not be removed"
                .formatted(node.endpoint().destination()),
            (why.problem() + "\n" + why.evidence()).strip(),
            "If that is an old address of a listed node, ignore this. Otherwise, once it is back,"
                + " delete "
                + NodeLock.RECORD_FOLDER
                + " on it, and run strixup down --purge on a file with another name that lists only it."));
  }

  private StoredProblem noBundle(String module) {
    return new StoredProblem(
        "",
        kind.id(),
        "The bundle " + module + " is not installed, so its services keep running",
        "",
        "Install it again and choose it in the file, then run strixup down.");
  }
}
