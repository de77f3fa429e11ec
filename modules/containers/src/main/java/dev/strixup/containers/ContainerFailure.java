package dev.strixup.containers;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Space;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Looks for an underlying cause of a container's failure, before its program or settings are
 * blamed. Podman may be broken, or the stored image may be damaged. These checks run only after a
 * failure.
 */
public final class ContainerFailure {
  private static final String DAMAGED = "damaged: ";

  private final Inspection<?> inspection;
  private final Node node;
  private final String image;
  private final ImageSource source;
  private final Job.State repair;

  private ContainerFailure(Inspection<?> inspection, Node node) {
    this.inspection = inspection;
    this.node = node;
    image = inspection.fact(inspection.head(), Container.IMAGE);
    source = ImageSource.of(inspection, node, route());
    repair = source.repair().state(node);
  }

  /**
   * Returns the finding of a step that runs containers. If that finding is a failure with an
   * underlying cause, returns the cause instead. A damaged image becomes a drift that repairs it.
   * The step needs {@link Container#IMAGE}, and also {@link Container#STORED} unless the head is
   * the only node.
   *
   * @param nodes the nodes whose containers the finding depends on
   */
  public static Finding explain(
      Inspection<?> inspection, List<Node> nodes, Supplier<Finding> inspect) {
    Finding finding = inspect.get();
    if (!isFailure(finding)) {
      return finding;
    }
    boolean justRepaired = false;
    for (Node node : nodes) {
      ContainerFailure failure = new ContainerFailure(inspection, node);
      Optional<Finding> deeper = failure.deeperCause(finding instanceof Finding.Waiting);
      if (deeper.isPresent()) {
        return deeper.get();
      }
      justRepaired |= failure.repair.justSucceeded();
    }
    // The container may have failed a moment before the repair ended.
    return justRepaired ? inspect.get() : finding;
  }

  /**
   * Finds the underlying cause for a step that passes although its container has failed, as a
   * rehearsal does.
   */
  public static Optional<Finding> cause(Inspection<?> inspection, Node node) {
    return new ContainerFailure(inspection, node).deeperCause(false);
  }

  private static boolean isFailure(Finding finding) {
    return finding instanceof Finding.NeedsOperator
        || (finding instanceof Finding.Drift drift && drift.cause().isPresent())
        || (finding instanceof Finding.Waiting waiting && waiting.lastFailure().isPresent());
  }

  private Optional<Finding> deeperCause(boolean loading) {
    if (repair.phase() == Job.Phase.RUNNING) {
      return Optional.of(Finding.waiting("Repairing the image on " + node.name()));
    }
    // If a server is loading, podman has evidently started its container.
    Optional<Problem> podman =
        loading ? Optional.empty() : Podman.tryToStart(node, image).knownProblem();
    return podman.map(ContainerFailure::needsOperator).or(this::damage);
  }

  private Optional<Finding> damage() {
    String program = Command.resource(ContainerFailure.class, "check_image.py");
    Command check =
        Command.of("podman", "unshare", "python3", "-c", program, image.replaceFirst(".*@", ""));
    String report = node.probe(check.withTimeout(Duration.ofMinutes(20))).stdout();
    String evidence =
        report
            .lines()
            .filter(line -> line.startsWith(DAMAGED))
            .map(line -> line.substring(DAMAGED.length()))
            .collect(Collectors.joining("\n"));
    if (evidence.isEmpty()) {
      return Optional.empty();
    }
    long bytes = Fields.parse(report, ':').number("bytes").orElse(0);
    return Optional.of(lackOfRoom(evidence, bytes).orElseGet(() -> repair(evidence)));
  }

  /** A repair needs room for a second unpacked copy of the image, and for its packed form. */
  private Optional<Finding> lackOfRoom(String evidence, long bytes) {
    String store = Podman.store(node);
    long needed = bytes + bytes / 3;
    long missing = needed - Space.free(node, store);
    if (missing <= 0) {
      return Optional.empty();
    }
    String remedy =
        "The repair needs %s in %s while it runs. %s"
            .formatted(Space.inWords(needed), store, Space.remedy(node, store, missing));
    return Optional.of(needsOperator(new Problem(damaged(), evidence, remedy)));
  }

  private Finding repair(String evidence) {
    Change start = source.repair().start("Repair the image on " + node.name());
    Problem cause =
        repair.phase() == Job.Phase.FAILED
            ? source.failure(damaged() + ", and its repair failed", evidence + "\n" + repair.tail())
            : new Problem(
                damaged(),
                evidence,
                "Run `strixup apply`, which restores the damaged files and restarts the services"
                    + " that use them.");
    Change there = Change.of(start.summary(), shell -> start.action().apply(shell.on(node)));
    // The repair ends by restarting the services that use the image.
    return Finding.drift(there.interrupting()).because(cause);
  }

  private String damaged() {
    return "The image on " + node.name() + " is damaged";
  }

  private String route() {
    return node.isHead()
        ? ImageSource.NO_ROUTE
        : inspection.findFact(node, Container.STORED).orElse(ImageSource.NO_ROUTE);
  }

  private static Finding needsOperator(Problem problem) {
    return new Finding.NeedsOperator(List.of(problem));
  }
}
