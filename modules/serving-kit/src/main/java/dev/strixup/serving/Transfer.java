package dev.strixup.serving;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A job that brings some of a model's files into a node's cache, resuming and verifying. */
public final class Transfer {
  /** The fact that names the file for {@code ssh -F}. */
  public static final String SSH_CONFIG = "host.ssh-config";

  private static final String JOB = "weights";
  private static final String MISMATCH = "does not match its size or checksum";
  private static final Pattern PAUSE = Pattern.compile("(.+)\\. Trying again in (\\d{1,9}) s");
  private static final Pattern REDIRECTED =
      Pattern.compile("(\\S+) \\(redirected\\) (answered HTTP 4|did not answer)");

  /**
   * Where the files come from.
   *
   * @param remedy derives a remedy from the log of a failed transfer
   */
  private record Origin(
      Function<ModelFile, String> address,
      String sshConfig,
      Supplier<String> token,
      UnaryOperator<String> remedy) {}

  private final ServerNames names;
  private final Node node;
  private final HubCache cache;
  private final Model model;
  private final List<ModelFile> files;
  private final Origin origin;

  private Transfer(
      Inspection<?> inspection,
      ServerNames names,
      Node node,
      Model model,
      List<ModelFile> files,
      Origin origin) {
    this.names = names;
    this.node = node;
    cache = HubCache.of(inspection, node);
    this.model = model;
    this.files = files;
    this.origin = origin;
  }

  /** Downloads these files from the hub to the head. */
  public static Finding download(
      Inspection<?> inspection,
      ServerNames names,
      ModelSource source,
      Model model,
      List<ModelFile> files) {
    return new Transfer(
            inspection, names, inspection.node(), model, files, hub(inspection, source, model))
        .pursue("Download " + model.id());
  }

  /** Imports a model from a folder on the head into the head's cache. */
  public static Finding takeIn(Inspection<?> inspection, ServerNames names, Model model) {
    return new Transfer(inspection, names, inspection.node(), model, model.files(), folder(model))
        .pursue("Take " + model.id() + " into the cache");
  }

  /**
   * Copies a model from the head to a worker. The calling step needs {@link #SSH_CONFIG} and the
   * fabric's addresses.
   */
  public static Finding copy(Inspection<?> inspection, ServerNames names, Model model) {
    Node node = inspection.node();
    return new Transfer(
            inspection, names, node, model, model.files(), head(inspection, node, model))
        .pursue("Copy " + model.id() + " from " + inspection.head().name());
  }

  /**
   * Fetches damaged files again, on any node. The damaged files stay until the new ones are
   * verified.
   */
  static Finding again(
      Inspection<?> inspection,
      ServerNames names,
      Node node,
      ModelSource source,
      Model model,
      List<ModelFile> files,
      BooleanSupplier done) {
    Origin ofHead = source.isFolder() ? folder(model) : hub(inspection, source, model);
    Origin origin = node.isHead() ? ofHead : head(inspection, node, model);
    return new Transfer(inspection, names, node, model, files, origin).replace(done);
  }

  private static Origin hub(Inspection<?> inspection, ModelSource source, Model model) {
    return new Origin(
        file -> source.fileUrl(model.commit(), file.name()),
        "",
        () -> source.revealToken(inspection),
        log -> downloadRemedy(log, source));
  }

  private static Origin folder(Model model) {
    return new Origin(file -> model.id() + "/" + file.name(), "", () -> "", Causes::remedy);
  }

  private static Origin head(Inspection<?> inspection, Node worker, Model model) {
    String address = inspection.fact(inspection.head(), Container.ADDRESS);
    String snapshot = HubCache.of(inspection, inspection.head()).snapshot(model);
    return new Origin(
        file -> address + ":" + snapshot + "/" + file.name(),
        inspection.fact(worker, SSH_CONFIG),
        () -> "",
        log -> copyRemedy(log, address, snapshot));
  }

  static boolean underWay(ServerNames names, Node node) {
    return anyJob(names).state(node).phase() == Job.Phase.RUNNING;
  }

  private static Job anyJob(ServerNames names) {
    return new Job(names.numbered(JOB), Command.of("transfer.sh"));
  }

  public static Removal removal(ServerNames names, Node node, Removal.Depth depth) {
    Removal caches = depth == Removal.Depth.STOP ? Removal.of(List.of()) : UsedCaches.purge(node);
    return new Removal(
        Stream.of(anyJob(names).removal(node, depth), Checksums.removal(names, node, depth), caches)
            .flatMap(removal -> removal.changes().stream())
            .toList(),
        caches.left());
  }

  private static String downloadRemedy(String log, ModelSource source) {
    if (log.contains(MISMATCH)) {
      return "The download does not match the hub's listing. Try again, or use another hub.";
    }
    Matcher redirected = REDIRECTED.matcher(log);
    return redirected.find()
        ? HubRefusal.otherHostRemedy(source, redirected.group(1))
        : Causes.remedy(log);
  }

  private static String copyRemedy(String log, String address, String snapshot) {
    if (log.contains(MISMATCH)) {
      return "The head's own file is damaged. In %s there, delete it and the blob that it links to."
          .formatted(snapshot);
    }
    // The usual remedy for a failed connection mentions proxies, which the fabric never uses.
    return log.contains("ssh: connect to host")
        ? "The head does not answer SSH at %s. `strixup doctor` tests the link.".formatted(address)
        : Causes.remedy(log);
  }

  private Finding pursue(String summary) {
    Optional<Change> note = UsedCaches.note(node, cache);
    if (note.isPresent()) {
      return Finding.drift(note.get());
    }
    // The files are checked first, so that weights that are already there need no source or token.
    if (arrived()) {
      return Finding.satisfied();
    }
    Job job = job(List.of());
    Finding finding =
        job.pursue(
            node,
            summary,
            () -> arrived() ? Optional.of(Finding.satisfied()) : Optional.empty(),
            state ->
                job.hasOtherInputs(node)
                    ? Finding.drift(Change.of("Stop the transfer of another model", job.discard()))
                    : progress(summary, state, cached().missingBytes(files)),
            state -> failure(summary, state));
    if (!(finding instanceof Finding.Drift drift)) {
      return finding;
    }
    List<Change> noted =
        drift.changes().stream().map(change -> fetched().notedBefore(change, model)).toList();
    return new Finding.Drift(noted, drift.cause(), drift.facts(), drift.warnings());
  }

  private Finding replace(BooleanSupplier done) {
    Set<String> listed = fetched().read(node);
    String damaged =
        files.stream()
            .map(
                file ->
                    listed.contains("snapshots/" + model.commit() + "/" + file.name())
                        ? file.name()
                        : file.name() + " (which was in the cache before)")
            .collect(Collectors.joining(", "));
    String summary = "Replace the damaged " + damaged + " on " + node.name();
    Job job = job(List.of("--replace"));
    Job.State state = job.state(node);
    if (state.phase() == Job.Phase.RUNNING) {
      return progress(summary, state, files.stream().mapToLong(cached()::bytesToCome).sum());
    }
    if (done.getAsBoolean()) {
      return Finding.satisfied();
    }
    Change.Action start = job.start(summary).action();
    Finding.Drift drift = Finding.drift(Change.of(summary, shell -> start.apply(shell.on(node))));
    return state.phase() == Job.Phase.FAILED ? drift.because(failure(summary, state)) : drift;
  }

  private Job job(List<String> options) {
    List<String> words = new ArrayList<>(options);
    words.addAll(List.of(cache.repository(model.id()), model.commit(), origin.sshConfig()));
    words.add(Command.resource(Transfer.class, "download.py"));
    for (ModelFile file : files) {
      words.addAll(
          List.of(file.name(), "" + file.size(), file.digest(), origin.address().apply(file)));
    }
    Command script = Command.script(Transfer.class, "transfer.sh");
    return new Job(names.numbered(JOB), script.with(words).withInput(origin.token().get()));
  }

  private Problem failure(String summary, Job.State state) {
    return new Problem(
        summary + ": it did not complete",
        state.tail(),
        origin.remedy().apply(state.tail()) + " The data received so far is kept.");
  }

  private FetchedFiles fetched() {
    return new FetchedFiles(cache.repository(model.id()));
  }

  private CachedFiles cached() {
    return CachedFiles.of(node, cache, model);
  }

  private boolean arrived() {
    return cached().hasAll(files);
  }

  private Finding progress(String summary, Job.State state, long missing) {
    long total = files.stream().mapToLong(ModelFile::size).sum();
    long done = total - missing;
    String text = "%s: %s of %s".formatted(summary, Space.inWords(done), Space.inWords(total));
    Matcher pause = PAUSE.matcher(state.lastLine());
    long left = pause.matches() ? Long.parseLong(pause.group(2)) - state.quiet().toSeconds() : 0;
    // A paused transfer has no rate, so it shows no progress bar or time estimate.
    return left > 0
        ? Finding.waiting("%s. %s. Trying again in %d s".formatted(text, pause.group(1), left))
        : Finding.waiting(text).atBytes(done, total);
  }
}
