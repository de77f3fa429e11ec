package dev.strixup.testkit;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Secret;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;

/** Runs a step with its settings against fake nodes, following the workflow's rules. */
public final class Scenario<S> {
  /** A real run waits indefinitely, but a test needs a limit. */
  private static final int MOST_ROUNDS = 100;

  /**
   * A run parks when a step reaches this many changes and waits in one boot. A wait counts once,
   * whatever its length.
   */
  private static final int TOO_MANY_CALLS = 39;

  private final Step<S> step;
  private final S settings;
  private final List<FakeNode> nodes;
  private final Map<String, String> facts = new HashMap<>();
  private final Set<String> waived = new HashSet<>();
  private final Map<Secret, String> secrets = new HashMap<>();
  private final List<String> applied = new ArrayList<>();
  private final Map<String, String> versions = new HashMap<>();
  private boolean onTrial;
  private boolean repairing;
  private int commands;
  private int cutAfter = -1;

  private Scenario(Step<S> step, S settings, int nodeCount) {
    this.step = step;
    this.settings = settings;
    nodes = IntStream.range(0, nodeCount).mapToObj(i -> new FakeNode("node" + (i + 1), i)).toList();
  }

  /** A cluster named "test", of empty nodes named node1, node2 and so on. */
  public static <S> Scenario<S> of(Step<S> step, S settings, int nodeCount) {
    return new Scenario<>(step, settings, nodeCount);
  }

  public FakeNode node(int index) {
    return nodes.get(index);
  }

  public Scenario<S> eachNode(Consumer<FakeNode> preparation) {
    nodes.forEach(preparation);
    return this;
  }

  /** Gives a fact the same value on every node. */
  public Scenario<S> fact(String name, String value) {
    return eachNode(node -> fact(node.index(), name, value));
  }

  public Scenario<S> fact(int node, String name, String value) {
    facts.put(node + " " + name, value);
    return this;
  }

  /** Simulates an upgrade or a rollback, with the same pinned versions on every node. */
  public Scenario<S> versions(Map<String, String> wanted, boolean trial) {
    versions.clear();
    versions.putAll(wanted);
    onTrial = trial;
    return this;
  }

  /** Makes later inspections behave as in a health check or a repair by {@code watch}. */
  public Scenario<S> repairing() {
    repairing = true;
    return this;
  }

  public Scenario<S> waive(String check) {
    waived.add(check);
    return this;
  }

  public Scenario<S> secret(Secret secret, String value) {
    secrets.put(secret, value);
    return this;
  }

  /** The summaries of the changes applied so far. */
  public List<String> applied() {
    return List.copyOf(applied);
  }

  /** Returns the step's view of one node. It can also be passed to a {@link Subject}. */
  public Inspection<S> inspection(int node) {
    return new View(node);
  }

  /** Inspects one node, and fails if that changed any node. */
  public Finding inspect(int node) {
    Object before = snapshot();
    Finding finding = step.inspect(inspection(node));
    Assertions.assertEquals(before, snapshot(), "The inspection changed a node");
    if (finding instanceof Finding.Satisfied satisfied) {
      Assertions.assertTrue(
          step.spec().gives().containsAll(satisfied.facts().keySet()),
          "The spec does not list every fact given: " + satisfied.facts().keySet());
    }
    return finding;
  }

  /**
   * Applies, waits and reboots until each of the step's nodes is satisfied or would park the run.
   *
   * @return for each of those nodes, a {@code Satisfied} or a {@code NeedsOperator}
   */
  public List<Finding> converge() {
    Map<Integer, Finding> settled = new TreeMap<>();
    List<Course> courses = nodes.stream().map(node -> new Course()).toList();
    // The nodes take turns, since one may be waiting for another.
    for (int round = 0; round < MOST_ROUNDS; round++) {
      for (int node : targets()) {
        if (!settled.containsKey(node)) {
          advance(node, courses.get(node)).ifPresent(finding -> settled.put(node, finding));
        }
      }
      if (settled.size() == targets().size()) {
        return List.copyOf(settled.values());
      }
    }
    throw neverSettles();
  }

  /** Does what {@code down} would, and returns what the step says it leaves. */
  public List<String> remove(Removal.Depth depth) {
    facts.clear();
    List<String> left = new ArrayList<>();
    for (int node : targets()) {
      Removal removal = step.removal(inspection(node), depth);
      apply(node, removal.changes());
      left.addAll(removal.left());
    }
    return left;
  }

  List<Integer> targets() {
    return IntStream.range(0, nodes.size())
        .filter(step.spec().targets()::includes)
        .boxed()
        .toList();
  }

  Object snapshot() {
    return nodes.stream().map(FakeNode::snapshot).toList();
  }

  int commandCount() {
    return commands;
  }

  void cutAfter(int command) {
    cutAfter = command;
  }

  private Optional<Finding> advance(int node, Course course) {
    try {
      Finding finding = inspect(node);
      if (course.waiting && !(finding instanceof Finding.Waiting)) {
        course.calls++;
      }
      course.waiting = finding instanceof Finding.Waiting;
      if (course.calls >= TOO_MANY_CALLS) {
        throw neverSettles();
      }
      if (finding instanceof Finding.Drift drift) {
        String summaries = drift.changes().stream().map(Change::summary).collect(joining("; "));
        if (!course.tried.add(summaries)) {
          return parked(drift.cause().orElse(new Problem("Did not take: " + summaries, "", "")));
        }
        course.calls++;
        apply(node, drift.changes());
      } else if (finding instanceof Finding.NeedsReboot reboot) {
        if (course.rebooted) {
          return parked(new Problem("A reboot did not help: " + reboot.reason(), "", ""));
        }
        node(node).reboot();
        course.rebooted = true;
        course.tried.clear();
        course.calls = 0;
      } else if (finding instanceof Finding.Waiting) {
        nodes.forEach(FakeNode::passTime);
      } else {
        return Optional.of(finding);
      }
      return Optional.empty();
    } catch (StepFailure failure) {
      return parked(failure.problem());
    }
  }

  private AssertionError neverSettles() {
    return new AssertionError(step.spec().id() + " never settles; it applied " + applied);
  }

  private static Optional<Finding> parked(Problem problem) {
    return Optional.of(new Finding.NeedsOperator(List.of(problem)));
  }

  private void apply(int node, List<Change> changes) {
    for (Change change : changes) {
      change.action().apply(new FakeShell(node(node), this::execute, this::node));
      applied.add(change.summary());
    }
  }

  private synchronized Output execute(FakeNode node, Command command) {
    for (String secret : secrets.values()) {
      Assertions.assertFalse(
          command.toString().contains(secret), "A secret is among the arguments of " + command);
    }
    Output output = node.execute(command);
    if (++commands == cutAfter) {
      throw new ConnectionLost("Cut off after " + command);
    }
    return output;
  }

  /** What a run remembers of the step on one node. */
  private static final class Course {
    final Set<String> tried = new HashSet<>();
    int calls;
    boolean waiting;
    boolean rebooted;
  }

  private final class View implements Inspection<S> {
    private final int index;

    View(int index) {
      this.index = index;
    }

    @Override
    public S settings() {
      return settings;
    }

    @Override
    public String clusterName() {
      return "test";
    }

    @Override
    public Node node() {
      return nodes().get(index);
    }

    @Override
    public List<Node> nodes() {
      return nodes.stream()
          .<Node>map(node -> new FakeShell(node, Scenario.this::execute, Scenario.this::node))
          .toList();
    }

    @Override
    public Optional<String> findFact(Node about, String name) {
      Assertions.assertTrue(
          step.spec().needs().contains(name) || step.spec().uses().contains(name),
          "The spec neither needs nor uses " + name);
      return Optional.ofNullable(facts.get(about.index() + " " + name));
    }

    @Override
    public Optional<String> version(Node about, String name) {
      return Optional.ofNullable(versions.get(name));
    }

    @Override
    public boolean onTrial() {
      return onTrial;
    }

    @Override
    public boolean repairing() {
      return repairing;
    }

    @Override
    public boolean waived(String check) {
      Assertions.assertTrue(
          step.spec().checks().contains(check), "The spec does not list the check " + check);
      return waived.contains(check);
    }

    @Override
    public String reveal(Secret secret) {
      return Optional.ofNullable(secrets.get(secret))
          .orElseThrow(() -> new StepFailure(new Problem("No such secret: " + secret, "", "")));
    }
  }
}
