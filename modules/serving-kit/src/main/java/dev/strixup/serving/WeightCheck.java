package dev.strixup.serving;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.Checksums.Copy;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Space;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks the weights after a model fails. The files are compared with their checksums, damaged ones
 * are fetched again, and the service is restarted. An unchanged file is read only once for each
 * failure. Failures count as the same one while the service keeps its settings, for at most a day.
 */
public final class WeightCheck {
  private static final Pattern PROGRESS = Pattern.compile("Read (\\d{1,18}) of (\\d{1,18}) bytes");
  private static final Duration PAUSE_AFTER_ERROR = Duration.ofMinutes(10);

  private final Inspection<?> inspection;
  private final ModelSource source;
  private final Model model;
  private final List<Node> holders;
  private final ServerNames names;
  private final Checksums checksums;

  /**
   * Creates the check for a step on the head, which must use {@code Container.CACHE}. If workers
   * hold the model, the step also needs the facts that {@link Transfer#copy} needs.
   *
   * @param holders the nodes whose caches hold the model, the head first; none if the server reads
   *     the user's own files
   */
  public WeightCheck(
      Inspection<?> inspection,
      ModelSource source,
      Model model,
      List<Node> holders,
      ServerNames names) {
    this.inspection = inspection;
    this.source = source;
    this.model = model;
    this.holders = holders;
    this.names = names;
    checksums = new Checksums(names, names.unit().state(inspection.head()).inputs());
  }

  /**
   * Returns the next stage of the check or the repair. Once the files are known to be intact, it
   * returns the given finding with a note that they were checked.
   *
   * @param failed a drift with a cause, a wait after a failure, or a finding that needs an operator
   */
  public Finding afterFailure(Finding failed) {
    return afterFailure(failed, UnaryOperator.identity());
  }

  /**
   * Like {@link #afterFailure(Finding)}, but passes the finding to {@code ifSound} once the files
   * are known to be intact.
   */
  public Finding afterFailure(Finding failed, UnaryOperator<Finding> ifSound) {
    ModelFailure failure = new ModelFailure(failed);
    // Jobs are read before files. Otherwise a job could finish in between, and seem to have done
    // nothing.
    List<Node> nodes = holders.isEmpty() ? List.of(inspection.head()) : holders;
    List<Job.State> jobs = nodes.stream().map(checksums.job(List.of())::state).toList();
    if (jobs.stream().anyMatch(job -> job.phase() == Job.Phase.RUNNING)) {
      return progress(jobs);
    }
    Optional<Node> receiving =
        holders.stream().filter(node -> Transfer.underWay(names, node)).findFirst();
    List<Copy> copies;
    try {
      copies = copies();
    } catch (StepFailure error) {
      return failure.noted("The weights could not be checked: " + error.problem().problem());
    }
    if (receiving.isPresent()) {
      return repair(receiving.get(), on(receiving.get(), copies, Copy::damaged), failure);
    }
    List<Copy> unchecked = select(copies, Copy::unchecked);
    if (!unchecked.isEmpty()) {
      return jobs.stream()
          .filter(job -> job.phase() == Job.Phase.FAILED)
          .filter(job -> job.quiet().compareTo(PAUSE_AFTER_ERROR) < 0)
          .findFirst()
          .map(job -> failure.noted("The weights could not be checked: " + job.lastLine()))
          .orElseGet(() -> check(unchecked, failure));
    }
    List<Copy> damaged = select(copies, Copy::damaged);
    List<Copy> own = select(damaged, Copy::own);
    if (!own.isEmpty()) {
      String remedy =
          "strixup does not change your own files. Replace it, then run `strixup apply`.";
      return new Finding.NeedsOperator(List.of(failure.damaged(own, remedy)));
    }
    if (!damaged.isEmpty()) {
      // The head comes first, since the workers copy from it.
      Node node = damaged.get(0).node();
      return repair(node, on(node, damaged, copy -> true), failure);
    }
    List<Copy> replaced = select(copies, Copy::replaced);
    return replaced.isEmpty()
        ? ifSound.apply(failure.noted(verdict(copies)))
        : restart(replaced, failure);
  }

  /**
   * Lists the user's own files first, then the cached copies. A copy is compared with the user's
   * file, or with the checksum in that file's name if it has one.
   */
  private List<Copy> copies() {
    List<Copy> own =
        source.isFolder()
            ? checksums.status(inspection.head(), model.id(), model.files(), true)
            : List.of();
    List<Copy> copies =
        new ArrayList<>(select(own, copy -> !holders.isEmpty() || !copy.expected().isEmpty()));
    for (Node node : holders) {
      String snapshot = HubCache.of(inspection, node).snapshot(model);
      List<Copy> cached = checksums.status(node, snapshot, model.files(), false);
      for (int i = 0; i < cached.size(); i++) {
        copies.add(own.isEmpty() ? cached.get(i) : cached.get(i).expecting(measure(own.get(i))));
      }
    }
    return copies;
  }

  private static String measure(Copy own) {
    return own.expected().isEmpty() && own.current() ? own.sum() : own.expected();
  }

  private Finding check(List<Copy> unchecked, ModelFailure failure) {
    // The summary must differ the second time, because a run treats a repeated summary as a change
    // that did not work.
    String summary =
        "Compare the %s%s with their checksums"
            .formatted(unchecked.stream().allMatch(Copy::seen) ? "changed " : "", weights());
    Change start =
        Change.of(
            summary,
            shell -> {
              for (Node node : nodesOf(unchecked)) {
                Job job = checksums.job(on(node, unchecked, copy -> true));
                job.start(summary).action().apply(shell.on(node));
              }
            });
    String remedy = "Run `strixup apply`, which compares the weights with their checksums";
    remedy += holders.isEmpty() ? "." : ", and fetches a damaged file again.";
    return Finding.drift(start.asProof()).because(failure.unchecked(unchecked, remedy));
  }

  private static Finding progress(List<Job.State> jobs) {
    long done = 0;
    long total = 0;
    for (Job.State job : jobs) {
      Matcher read = PROGRESS.matcher(job.lastLine());
      if (job.phase() == Job.Phase.RUNNING && read.matches()) {
        done += Long.parseLong(read.group(1));
        total += Long.parseLong(read.group(2));
      }
    }
    String doing = "The model failed. Comparing the weights with their checksums";
    return total == 0
        ? Finding.waiting(doing)
        : Finding.waiting(
                "%s: %s of %s".formatted(doing, Space.inWords(done), Space.inWords(total)))
            .atBytes(done, total);
  }

  private Finding repair(Node node, List<Copy> damaged, ModelFailure failure) {
    if (damaged.isEmpty()) {
      return Finding.waiting("Fetching the damaged weights again on " + node.name());
    }
    List<ModelFile> files = damaged.stream().map(Copy::file).toList();
    Finding finding =
        Transfer.again(
            inspection,
            names,
            node,
            source,
            model,
            files,
            () -> on(node, copies(), Copy::damaged).isEmpty());
    if (finding instanceof Finding.Satisfied) {
      return Finding.waiting("The damaged weights have been replaced on " + node.name());
    }
    if (!(finding instanceof Finding.Drift drift)) {
      return finding;
    }
    String kept =
        damaged.stream()
            .filter(Copy::edited)
            .map(
                copy ->
                    "+ the changed file is kept as "
                        + copy.path().replace("/snapshots/", "/edited/"))
            .collect(joining("\n"));
    List<Change> changes = drift.changes().stream().map(change -> change.withDiff(kept)).toList();
    return Finding.drift(changes)
        .because(
            drift
                .cause()
                .map(transfer -> failure.notReplaced(damaged, transfer))
                .orElse(failure.damaged(damaged, "Run `strixup apply`, which fetches it again.")));
  }

  private Finding restart(List<Copy> replaced, ModelFailure failure) {
    Change restart =
        Change.of(
            "Restart " + names.unit().name() + " with the repaired " + ModelFailure.names(replaced),
            shell -> {
              shell.run(names.unit().restart());
              for (Node node : nodesOf(replaced)) {
                shell.on(node).run(checksums.forget(on(node, replaced, copy -> true)));
              }
            });
    return Finding.drift(restart.interrupting()).because(failure.notLoaded(replaced));
  }

  private String verdict(List<Copy> copies) {
    List<Copy> compared = select(copies, copy -> !copy.expected().isEmpty());
    if (compared.isEmpty()) {
      return "The " + weights() + " were not checked, because no checksum is known for them.";
    }
    String nodes = nodesOf(compared).stream().map(Node::name).collect(joining(", "));
    return copies.stream().anyMatch(copy -> copy.own() && copy.expected().isEmpty())
        ? "The copies of the %s on %s were checked, and match the files in %s."
            .formatted(weights(), nodes, model.id())
        : "The %s on %s were checked, and match their checksums.".formatted(weights(), nodes);
  }

  private String weights() {
    return source.isDraft() ? "draft's weights" : "weights";
  }

  private List<Node> nodesOf(List<Copy> copies) {
    return inspection.nodes().stream()
        .filter(node -> !on(node, copies, copy -> true).isEmpty())
        .toList();
  }

  private static List<Copy> on(Node node, List<Copy> copies, Predicate<Copy> test) {
    return select(copies, copy -> copy.node().index() == node.index() && test.test(copy));
  }

  private static List<Copy> select(List<Copy> copies, Predicate<Copy> test) {
    return copies.stream().filter(test).toList();
  }
}
