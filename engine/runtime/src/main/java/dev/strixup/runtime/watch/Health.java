package dev.strixup.runtime.watch;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.ssh.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.slf4j.LoggerFactory;

/**
 * A cluster's health, according to the checks of {@code doctor} and one request.
 *
 * @param inReach whether login succeeds on every node
 * @param rebootDue whether a run would reboot a node
 * @param rebootRisks the warnings about that reboot
 * @param harmful whether a repair would stop a server that answers
 * @param silent whether the model does not answer, or its head is unreachable
 * @param checked the {@linkplain Causes#subject subjects} that the check was able to look at
 */
public record Health(
    List<Diagnosis.Item> errors,
    boolean inReach,
    boolean rebootDue,
    List<String> rebootRisks,
    boolean harmful,
    boolean silent,
    List<String> checked) {
  static final Health WELL = new Health(List.of(), true, false, List.of(), false, false, List.of());

  /** The step id used for the error that the model does not answer. */
  static final String REQUEST = "request";

  /** The step id used for the error that the check could not be made. */
  private static final String WATCH = "watch";

  /** The step id used for the error that a node is unreachable. */
  private static final String SSH = "ssh";

  private static final int LONGEST_TEXT = 600;

  /** strixup 0.1.0 stored fewer fields. */
  public Health {
    checked = requireNonNullElse(checked, List.of());
  }

  /** Checks the cluster without changing it. */
  public static Health of(ClusterAccess access, Map<String, ModuleContents> modules) {
    Diagnosis diagnosis = new Diagnosis();
    Set<Integer> absent = logIn(access, diagnosis);
    LiveState live = new LiveState(access, modules);
    // The request and the inspection run in parallel, because a hung server delays each by minutes.
    CompletableFuture<Optional<Boolean>> request =
        Parallel.start(() -> absent.contains(0) ? Optional.of(false) : live.working());
    List<DryRun.Inspected> inspections =
        DryRun.of(access, modules, DryRun.Reach.AS_FAR_AS_POSSIBLE, absent);
    inspections.forEach(diagnosis::add);
    Optional<Boolean> working = Parallel.join(request);
    boolean silent = !working.orElse(true);
    List<Finding> reboots =
        inspections.stream()
            .flatMap(each -> each.finding().stream())
            .filter(Health::reboots)
            .toList();
    Predicate<ClusterAccess> answers =
        view ->
            access.cluster().placement() == null
                ? working.orElse(false) || live.serving().orElse(false)
                : view.servers().stream().anyMatch(it -> live.of(it).serving().orElse(false));
    boolean harmful =
        reboots.isEmpty()
            ? inspections.stream()
                .filter(each -> interrupts(each, modules))
                .anyMatch(each -> answers.test(access.forStep(each.step())))
            : working.orElse(false) || live.someModelWorks();
    List<String> checked = new ArrayList<>(alwaysChecked(access));
    checked.add(Causes.SILENCE);
    inspections.stream()
        .filter(each -> each.finding().isPresent())
        .forEach(each -> checked.add(Causes.subject(each.node(), each.step())));
    return new Health(
        errors(access, diagnosis, silent && !absent.contains(0)),
        absent.isEmpty(),
        !reboots.isEmpty(),
        reboots.stream().flatMap(Health::warnings).map(Problem::problem).distinct().toList(),
        harmful,
        silent,
        checked);
  }

  private static boolean interrupts(DryRun.Inspected each, Map<String, ModuleContents> modules) {
    return spec(each.step(), modules)
        .flatMap(step -> each.finding().filter(it -> Harmless.interrupts(step, it)))
        .isPresent();
  }

  /**
   * Checks the logins, and inspects no step. Calls {@code answers} only if the head is reachable.
   */
  static Health ofLogins(ClusterAccess access, BooleanSupplier answers) {
    Diagnosis diagnosis = new Diagnosis();
    Set<Integer> absent = logIn(access, diagnosis);
    boolean silent = absent.contains(0) || !answers.getAsBoolean();
    List<Diagnosis.Item> errors = errors(access, diagnosis, silent && !absent.contains(0));
    return new Health(
        errors, absent.isEmpty(), false, List.of(), false, silent, alwaysChecked(access));
  }

  /**
   * Returns the subjects that every check covers. Whether the model answers is not among them,
   * because an API may answer while the model hangs.
   */
  private static List<String> alwaysChecked(ClusterAccess access) {
    return Stream.concat(
            Stream.of(Causes.subject(access.cluster().name(), WATCH)),
            access.cluster().nodeNames().stream().map(node -> Causes.subject(node, SSH)))
        .toList();
  }

  /** Returns the result of a check that could not be made. */
  public static Health unknown(String cluster, Problem why) {
    Diagnosis diagnosis = new Diagnosis();
    diagnosis.error(cluster, WATCH, why);
    return unknown(diagnosis.items());
  }

  static Health unknown(ClusterAccess access, Throwable thrown) {
    Diagnosis diagnosis = new Diagnosis();
    diagnosis.error(access.cluster().name(), WATCH, explain(StepErrors.unwrap(thrown)));
    return unknown(errors(access, diagnosis, false));
  }

  private static Health unknown(List<Diagnosis.Item> errors) {
    return new Health(errors, false, false, List.of(), false, false, List.of());
  }

  private static Problem explain(Throwable cause) {
    if (cause instanceof CannotContinue known) {
      return known.problems().get(0);
    }
    if (cause instanceof StepFailure
        || cause instanceof Refusal
        || cause instanceof ConnectionLost) {
      return StepErrors.explain(cause, "");
    }
    LoggerFactory.getLogger(Health.class).error("A check could not be made", cause);
    return unexplained(cause.toString());
  }

  /** The problem of a check that has failed for a reason which only the log explains. */
  public static Problem unexplained(String evidence) {
    return new Problem(
        "The check could not be made", evidence, "The worker's log, in the logs folder, says why.");
  }

  public boolean failing() {
    return !errors.isEmpty();
  }

  /** Whether the check could be made at all. */
  public boolean made() {
    return errors.stream().noneMatch(error -> error.step().equals(WATCH));
  }

  List<String> causes() {
    return Stream.concat(
            errors.stream().map(Causes::of), silent ? Stream.of(Causes.SILENCE) : Stream.empty())
        .distinct()
        .toList();
  }

  /** Whether the check could have seen this cause, and did not. */
  boolean rulesOut(String cause) {
    return !causes().contains(cause)
        && checked.stream().anyMatch(subject -> Causes.isAbout(cause, subject));
  }

  /** Whether this result includes every cause of the other. */
  boolean covers(Health other) {
    return causes().containsAll(other.causes());
  }

  private static List<Diagnosis.Item> errors(
      ClusterAccess access, Diagnosis diagnosis, boolean unanswered) {
    if (unanswered) {
      diagnosis.symptom(
          access.cluster().nodeNames().get(0),
          REQUEST,
          new Problem(
              (access.cluster().placement() == null ? "The" : "A")
                  + " model does not answer a request",
              "",
              "See strixup logs, and try strixup restart."));
    }
    return diagnosis.items().stream()
        .filter(Diagnosis.Item::error)
        .map(
            error ->
                error.filtered(
                    text -> StringUtils.abbreviate(access.secrets().redact(text), LONGEST_TEXT)))
        .toList();
  }

  private static Optional<StepSpec<?>> spec(String step, Map<String, ModuleContents> modules) {
    return Optional.ofNullable(modules.get(Cluster.moduleOf(step)))
        .flatMap(it -> it.step(step))
        .map(Step::spec);
  }

  /** Adds an error for each unreachable node, and returns those nodes. */
  private static Set<Integer> logIn(ClusterAccess access, Diagnosis diagnosis) {
    List<Optional<Problem>> logins =
        Parallel.map(access.nodeIndexes(), node -> logIn(access, node));
    Set<Integer> absent = new HashSet<>();
    for (int node : access.nodeIndexes()) {
      if (logins.get(node).isPresent()) {
        absent.add(node);
        diagnosis.error(access.cluster().nodeNames().get(node), SSH, logins.get(node).get());
      }
    }
    return absent;
  }

  private static Optional<Problem> logIn(ClusterAccess access, int node) {
    try {
      access.connect(node).run(Command.of("true"));
      return Optional.empty();
    } catch (ConnectionLost | Refusal away) {
      return Optional.of(StepErrors.explain(away, ""));
    }
  }

  private static Stream<Problem> warnings(Finding reboot) {
    return (reboot instanceof Finding.Drift drift
            ? drift.warnings()
            : ((Finding.NeedsReboot) reboot).warnings())
        .stream();
  }

  private static boolean reboots(Finding finding) {
    return finding instanceof Finding.NeedsReboot
        || (finding instanceof Finding.Drift drift
            && drift.changes().stream()
                .anyMatch(change -> change.kind() == Change.Kind.AT_NEXT_BOOT));
  }
}
