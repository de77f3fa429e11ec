package dev.strixup.runtime.nodes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.ssh.Connection;
import dev.strixup.workflows.Facts;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One attempt's view of the nodes. It always reuses its first connection to each node, so a node
 * cannot reboot without the step noticing.
 */
public final class StepContext {
  private final ClusterAccess access;
  private final ClusterAccess view;
  private final Map<Integer, Connection> connections;
  private final Optional<SharedProbes.OfStep> shared;
  private final Stopwatch commands = new Stopwatch();
  private final Set<Problem> cuts = new CopyOnWriteArraySet<>();

  public StepContext(ClusterAccess access) {
    this(access, access, new ConcurrentHashMap<>(), Optional.empty());
  }

  private StepContext(
      ClusterAccess access,
      ClusterAccess view,
      Map<Integer, Connection> connections,
      Optional<SharedProbes.OfStep> shared) {
    this.shared = shared;
    this.view = view;
    this.access = access;
    this.connections = connections;
  }

  /**
   * Returns the view of the step with this id, over the same connections. Callers still identify
   * nodes by their indexes in the whole cluster.
   */
  public StepContext forStep(String id) {
    return new StepContext(access, access.forStep(id), connections, Optional.empty());
  }

  /**
   * Like {@link #forStep(String)}, but shares probes. Meant for one inspection in a read-only walk.
   */
  public StepContext forStep(String id, SharedProbes probes) {
    return new StepContext(access, access.forStep(id), connections, probes.of(id));
  }

  public Connection connection(int node) {
    Connection known = connections.get(node);
    if (known != null) {
      return known;
    }
    Connection fresh = access.connect(node);
    return requireNonNullElse(connections.putIfAbsent(node, fresh), fresh);
  }

  /** The nodes that this context has connected to. */
  public Set<Integer> touched() {
    return Set.copyOf(connections.keySet());
  }

  /** The total time during which a step's command was running on at least one node. */
  public Duration busy() {
    return commands.total();
  }

  /** Nodes that can only be read. */
  public List<Node> nodes() {
    return places().stream().<Node>map(Reader::new).toList();
  }

  /** The cluster-wide indexes of the nodes that the step sees. */
  private List<Integer> places() {
    return view.cluster().nodeNames().stream().map(access.cluster().nodeNames()::indexOf).toList();
  }

  /** Returns a shell that can change the node for as long as the lock's claim on it holds. */
  public Shell shell(int node, NodeLock lock) {
    return new Writer(node, lock);
  }

  public <S> Inspection<S> inspection(
      String module, Class<S> type, int node, Collection<Facts> facts) {
    return new View<>(access, view.settings(module, type), nodes(), places(), node, facts);
  }

  public <S> Inspection<S> inspection(Step<S> step, int node, Collection<Facts> facts) {
    return inspection(step.spec().module(), step.spec().settings(), node, facts);
  }

  public <S> Finding inspect(Step<S> step, int node, Collection<Facts> facts) {
    Finding finding =
        requireNonNull(step.inspect(inspection(step, node, facts)), "inspect returned null");
    for (Problem cut : cuts) {
      if (finding instanceof Finding.Satisfied satisfied) {
        finding = satisfied.warning(cut);
      } else if (finding instanceof Finding.Drift drift) {
        finding = drift.warning(cut);
      } else if (finding instanceof Finding.NeedsOperator stuck) {
        finding =
            new Finding.NeedsOperator(
                Stream.concat(stuck.problems().stream(), Stream.of(cut)).toList());
      }
    }
    return finding;
  }

  private Output noteCut(Command command, Output output) {
    if (output.stdout().contains(Output.CUT) || output.stderr().contains(Output.CUT)) {
      cuts.add(cut(command));
    }
    return output;
  }

  private static Problem cut(Command command) {
    return new Problem(
        command.arguments().get(0) + " printed too much, so the middle of its output was cut",
        "$ " + command,
        "Find out on the node why it prints so much.");
  }

  private class Reader implements Node {
    final int index;
    private final int indexInView;

    Reader(int index) {
      this.index = index;
      indexInView = places().indexOf(index);
    }

    @Override
    public String name() {
      return access.cluster().nodes().get(index).name();
    }

    @Override
    public int index() {
      return indexInView;
    }

    @Override
    public Output probe(Command command) {
      Connection connection = connection(index);
      Supplier<Output> run = () -> connection.run(command);
      return noteCut(
          command,
          commands.time(() -> shared.map(it -> it.answer(index, command, run)).orElseGet(run)));
    }

    /**
     * Fails if the output was cut, because the caller may write the text back as if it were
     * complete.
     */
    @Override
    public String read(Command command) {
      String text = Node.super.read(command);
      if (text.contains(Output.CUT)) {
        throw new StepFailure(cut(command));
      }
      return text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Reader node && node.index == index;
    }

    @Override
    public int hashCode() {
      return index;
    }

    @Override
    public String toString() {
      return name();
    }
  }

  private final class Writer extends Reader implements Shell {
    private final NodeLock lock;

    Writer(int index, NodeLock lock) {
      super(index);
      this.lock = lock;
    }

    @Override
    public Output attempt(Command command) {
      Connection connection = connection(index);
      return noteCut(command, commands.time(() -> lock.run(connection, command)));
    }

    @Override
    public Shell on(Node other) {
      return new Writer(places().get(other.index()), lock);
    }
  }

  private record View<S>(
      ClusterAccess access,
      S settings,
      List<Node> nodes,
      List<Integer> places,
      int place,
      Collection<Facts> facts)
      implements Inspection<S> {

    @Override
    public String clusterName() {
      return access.cluster().name();
    }

    @Override
    public Node node() {
      return nodes.get(places.indexOf(place));
    }

    @Override
    public Optional<String> findFact(Node about, String name) {
      return facts.stream()
          .filter(given -> given.node() == places.get(about.index()))
          .flatMap(given -> Stream.ofNullable(given.values().get(name)))
          .findFirst();
    }

    @Override
    public Optional<String> version(Node about, String name) {
      return access.cluster().versions().of(about.name(), name);
    }

    @Override
    public boolean onTrial() {
      return access.manifest().onTrial();
    }

    @Override
    public OptionalInt tuningRound() {
      int round = access.manifest().round();
      return round == 0 ? OptionalInt.empty() : OptionalInt.of(round);
    }

    @Override
    public boolean repairing() {
      return access.manifest().repairing();
    }

    @Override
    public boolean waived(String check) {
      return access.cluster().waived().contains(check);
    }

    @Override
    public String reveal(Secret secret) {
      return access.reveal(secret);
    }
  }
}
