package dev.strixup.runtime.watch;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.ssh.Refusal;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What {@code doctor}'s checks and one request make of a cluster.
 *
 * @param inReach whether every node can be logged in to
 * @param rebootDue whether a run would reboot a node
 * @param rebootRisks the warnings that come with that
 * @param harmful whether a repair would stop a server that answers
 */
public record Health(
    List<Diagnosis.Item> errors,
    boolean inReach,
    boolean rebootDue,
    List<String> rebootRisks,
    boolean harmful) {
  /** All of them go into one alert, and ntfy reads 32 KiB. */
  private static final int MOST_ERRORS = 10;

  private static final int LONGEST_TEXT = 600;
  private static final Duration LONGEST_REQUEST = Duration.ofMinutes(5);
  private static final int PROMPT_TOKENS = 16;
  private static final int OUTPUT_TOKENS = 8;

  /** Only reads. */
  public static Health of(ClusterAccess access, Map<String, ModuleContents> modules) {
    Diagnosis diagnosis = new Diagnosis();
    List<String> names = access.cluster().nodeNames();
    List<Optional<Problem>> logins =
        Parallel.map(access.nodeIndexes(), node -> logIn(access, node));
    Set<Integer> absent = new HashSet<>();
    for (int node : access.nodeIndexes()) {
      if (logins.get(node).isPresent()) {
        absent.add(node);
        diagnosis.error(names.get(node), "ssh", logins.get(node).get());
      }
    }
    // Side by side, since a server that hangs keeps both waiting for minutes.
    CompletableFuture<Optional<Problem>> request =
        Parallel.start(() -> absent.contains(0) ? Optional.empty() : request(access, modules));
    List<DryRun.Inspected> inspections =
        DryRun.of(access, modules, DryRun.Reach.AS_FAR_AS_POSSIBLE, absent);
    inspections.forEach(diagnosis::add);
    // Where a check has found the cause, the silence would only be its symptom.
    Optional<Problem> unanswered = Parallel.join(request);
    unanswered
        .filter(silence -> diagnosis.items().stream().noneMatch(Diagnosis.Item::error))
        .ifPresent(problem -> diagnosis.error(names.get(0), "request", problem));
    List<Finding> reboots =
        inspections.stream()
            .flatMap(each -> each.finding().stream())
            .filter(Health::reboots)
            .toList();
    boolean interrupts =
        inspections.stream()
            .anyMatch(
                each ->
                    spec(each.step(), modules)
                        .flatMap(step -> each.finding().filter(it -> Harmless.interrupts(step, it)))
                        .isPresent());
    boolean harmful =
        (reboots.isEmpty() ? interrupts : unanswered.isEmpty())
            && new LiveState(access, modules).serving().orElse(false);
    return new Health(
        diagnosis.items().stream()
            .filter(Diagnosis.Item::error)
            .limit(MOST_ERRORS)
            .map(
                error ->
                    error.filtered(
                        text ->
                            StringUtils.abbreviate(access.secrets().redact(text), LONGEST_TEXT)))
            .toList(),
        absent.isEmpty(),
        !reboots.isEmpty(),
        reboots.stream().flatMap(Health::warnings).map(Problem::problem).distinct().toList(),
        harmful);
  }

  /** For a cluster that cannot even be looked at. */
  public static Health unknown(String cluster, Problem why) {
    Diagnosis diagnosis = new Diagnosis();
    diagnosis.error(cluster, "watch", why);
    return new Health(diagnosis.items(), false, false, List.of(), false);
  }

  public boolean failing() {
    return !errors.isEmpty();
  }

  private static Optional<StepSpec<?>> spec(String step, Map<String, ModuleContents> modules) {
    return Optional.ofNullable(modules.get(Cluster.moduleOf(step)))
        .flatMap(it -> it.step(step))
        .map(Step::spec);
  }

  private static Optional<Problem> logIn(ClusterAccess access, int node) {
    try {
      access.connect(node).run(Command.of("true"));
      return Optional.empty();
    } catch (ConnectionLost | Refusal away) {
      return Optional.of(StepErrors.explain(away, ""));
    }
  }

  private static Optional<Problem> request(
      ClusterAccess access, Map<String, ModuleContents> modules) {
    return answers(new LiveState(access, modules))
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The model does not answer a request",
                "",
                "See strixup logs, and try strixup restart."));
  }

  /** Whether a short request is answered in time. */
  static boolean answers(LiveState live) {
    return Parallel.start(() -> ask(live))
        .exceptionally(lost -> false)
        .completeOnTimeout(false, LONGEST_REQUEST.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  /** A refusal is an answer too: the engine's own steps judge what the server says. */
  private static boolean ask(LiveState live) {
    ClusterAccess access = live.access();
    Map<String, Subject<?>> subjects = live.subjects();
    if (!ServedModel.offered(access, subjects)) {
      return live.serving().orElse(true);
    }
    Optional<Benchmark> server = ServedModel.of(access, subjects).map(ServedModel::benchmark);
    try {
      return server.flatMap(it -> it.measure(PROMPT_TOKENS, OUTPUT_TOKENS, 1)).isPresent();
    } catch (StepFailure refused) {
      return true;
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
