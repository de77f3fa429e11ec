package dev.strixup.serving.service;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.serving.CachedFiles;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.ServerNames;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Tests on the head whether the image would serve the model, before a failure can cost a download
 * or an outage. The test loads no weights and has no network. It runs as a job, so the head keeps
 * the result for as long as the inputs stay the same.
 *
 * @param container with the variables that the server would have
 * @param programs the programs that the image must have
 * @param question the command to run. It prints {@code rehearsal: passed}, or {@code rehearsal:
 *     refused KIND: WHY}, where the kind is arguments or architecture. If it prints neither, the
 *     image could not be tested.
 * @param answeredBy whether a server that already runs in this image proves that the test would
 *     pass
 */
public record Rehearsal(
    ServerNames names,
    ModelSource source,
    Model model,
    Container container,
    List<String> programs,
    List<String> question,
    Predicate<RunningServer> answeredBy) {
  public static final String CHECK = "rehearsal";

  private static final String JOB = "rehearsal";
  private static final String PASSED = "rehearsal: passed";
  private static final Pattern REFUSED = Pattern.compile("(?m)^rehearsal: refused (\\w+): (.*)$");
  private static final Pattern NO_FILE =
      Pattern.compile("(?i)failed to open file|no such file|not a directory|doesn't exist");

  /**
   * Rehearses to avoid a wasted download. It is skipped if the image is not pulled yet, so that the
   * download can overlap the pull.
   */
  public Finding beforeDownload(Inspection<?> inspection) {
    Command pulled = Command.of("podman", "image", "exists", container.image());
    boolean due =
        !inspection.waived(CHECK)
            && lacksWeights(inspection)
            && inspection.head().probe(pulled).ok();
    Finding finding = due ? ask(inspection) : Finding.satisfied();
    // Only the later step warns, so that the warning appears once.
    return finding instanceof Finding.Satisfied ? Finding.satisfied() : finding;
  }

  /**
   * Rehearses to avoid a needless outage. It is skipped if no server is running and the weights are
   * present, because the start itself then shows any problem.
   */
  public Finding beforeOutage(Inspection<?> inspection) {
    boolean due =
        RunningServer.on(inspection.head(), names)
            .map(
                server ->
                    !(server.command().contains(container.image()) && answeredBy.test(server)))
            .orElseGet(() -> lacksWeights(inspection));
    if (!due) {
      return Finding.satisfied();
    }
    return inspection.waived(CHECK) ? unasked("waived: " + CHECK, "") : ask(inspection);
  }

  public static Removal removal(ServerNames names, Node head, Removal.Depth depth) {
    return new Job(names.numbered(JOB), Command.of("rehearsal.sh")).removal(head, depth);
  }

  private boolean lacksWeights(Inspection<?> inspection) {
    Node head = inspection.head();
    return !source.isFolder()
        && !CachedFiles.of(head, HubCache.of(inspection, head), model)
            .hasAll(source.format().weights(model.files()));
  }

  private Finding ask(Inspection<?> inspection) {
    Job job = job();
    Job.State state = job.state(inspection.head());
    Finding.Drift start =
        Finding.drift(job.start("Ask the image whether it can serve this").asProof());
    return switch (state.phase()) {
      case NOT_STARTED -> start;
      case RUNNING -> Finding.waiting("Asking the image whether it can serve this");
      case SUCCEEDED, FAILED -> {
        // A refusal is reported as drift, so that a later run tries again. The cause may be a
        // missing file.
        Optional<MatchResult> refusal = REFUSED.matcher(state.log()).results().findFirst();
        if (refusal.isPresent()) {
          yield ContainerFailure.cause(inspection, inspection.head())
              .orElse(start.because(waivable(inspection, explain(refusal.get()))));
        }
        yield state.log().contains(PASSED)
            ? Finding.satisfied()
            : ContainerFailure.cause(inspection, inspection.head())
                .orElse(unasked("strixup did not recognise its output", state.tail()));
      }
    };
  }

  private Job job() {
    String script = Command.resource(Rehearsal.class, "rehearsal.sh");
    List<String> words =
        new ArrayList<>(List.of("bash", "-c", script, "rehearsal.sh", String.join(" ", programs)));
    words.addAll(question);
    // If memory runs out, the kernel should kill the rehearsal rather than the server.
    return new Job(
        names.numbered(JOB),
        container
            .named("strixup-" + names.numbered(JOB))
            .with("--network=none", "--oom-score-adj=1000")
            .run(words));
  }

  private Problem explain(MatchResult refusal) {
    String why = refusal.group(2) + "\nThe image is " + container.image();
    boolean lacksFile = NO_FILE.matcher(refusal.group(2)).find();
    return switch (lacksFile ? "file" : refusal.group(1)) {
      case "file" ->
          new Problem(
              "%s.flags names a file that the server cannot open".formatted(source.section()),
              why,
              "Put the file on the head for the SSH user to read, and give its full path"
                  + " there, starting with / or ~/.");
      case "folder" ->
          new Problem(
              "%s.flags names a place that the server cannot write to".formatted(source.section()),
              why,
              "Make a folder for it on the head, such as ~/logs, and use a path inside it. The home"
                  + " folder itself and system folders are not shared with the server.");
      case "program" ->
          new Problem(
              "The image lacks a program that " + source.section() + " needs",
              why,
              "Set toolbox.image to one that has it, or leave it out for the default.");
      case "architecture" ->
          new Problem(
              "The image does not know the architecture of "
                  + model.id()
                  + model.draft().map(draft -> ", or of its draft " + draft.id()).orElse(""),
              why,
              "Choose another model, or set toolbox.image to a newer one.");
      default ->
          new Problem(
              "The image's server refuses an option",
              why,
              "Correct %s.flags, or set toolbox.image to a version that accepts the option."
                  .formatted(source.section()));
    };
  }

  private static Problem waivable(Inspection<?> inspection, Problem problem) {
    Checklist checks = new Checklist(inspection);
    checks.fail(CHECK, problem);
    return ((Finding.NeedsOperator) checks.finding()).problems().get(0);
  }

  private static Finding unasked(String reason, String evidence) {
    return Finding.satisfied()
        .warning(
            new Problem(
                "The image has not checked the options and the model beforehand (" + reason + ")",
                evidence,
                "No action is needed. Any problem will show when the server starts."));
  }
}
