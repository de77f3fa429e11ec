package dev.strixup.serving.service;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.containers.UserService;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.flags.NamedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The inputs of a server that can change without an edit to the cluster file: the model's files,
 * the files that flags name, and secret variables. An ordinary run uses the current inputs. A
 * repair uses those that were last applied, so it neither treats a change as drift nor deploys it.
 */
public final class ServerInputs<S extends ServerSettings> {
  private static final String APPLY = "Run `strixup apply`.";

  private final Engine<S> engine;
  private final Inspection<S> inspection;
  private final S settings;
  private final Node head;
  private final UserService unit;

  /** Empty unless this is a repair. */
  private final Optional<AppliedInputs> applied;

  ServerInputs(Engine<S> engine, Inspection<S> inspection) {
    this.engine = engine;
    this.inspection = inspection;
    settings = inspection.settings();
    head = inspection.head();
    unit = settings.names().unit();
    applied = inspection.repairing() ? AppliedInputs.read(head, unit) : Optional.empty();
  }

  /** The model or its draft, as far as the head knows it without the hub. */
  public Optional<Engine.Known> known(ModelSource source) {
    if (!inspection.repairing()) {
      return engine.find(head, settings, source);
    }
    // Asking the hub again would follow a branch that has moved.
    return Optional.of(
        appliedModel(source)
            .map(model -> new Engine.Known(model, true))
            .or(() -> engine.find(head, settings, source).filter(Engine.Known::pinned))
            .orElseThrow(ServerInputs::unpinned));
  }

  /** Returns the model that an earlier step has resolved, with its draft. */
  public Model model() {
    return model(engine.source(settings)).withDraft(engine.draftSource(settings).map(this::model));
  }

  /** Returns the model of one source: either the main model or its draft. */
  public Model model(ModelSource source) {
    return known(source).orElseThrow(ServerInputs::unpinned).model();
  }

  /**
   * Returns empty if the model cannot be read, for a step that leaves reporting the error to
   * another step.
   */
  public Optional<Model> readableModel(ModelSource source) {
    try {
      return known(source).map(Engine.Known::model);
    } catch (StepFailure failure) {
      return Optional.empty();
    }
  }

  public NamedFiles files() {
    return applied.map(this::filesOf).orElseGet(this::currentFiles);
  }

  /** The paths in flags that the head had when they were applied, and no longer has. */
  public List<String> lostFiles() {
    if (inspection.repairing()) {
      return List.of();
    }
    NamedFiles now = currentFiles();
    return now.lacksAny()
        ? AppliedInputs.read(head, unit).map(this::filesOf).map(now::goneSince).orElse(List.of())
        : List.of();
  }

  public SecretVariables secrets() {
    return new SecretVariables(inspection, applied);
  }

  /** The record for later repairs. */
  AppliedInputs record(Model model, NamedFiles files, Optional<String> secrets) {
    return new AppliedInputs(source(), model, files.listing(), AppliedInputs.digest(secrets));
  }

  /** In a repair, returns whether the user's own model files may differ from the applied ones. */
  public boolean hasChanged(ModelSource source) {
    if (!inspection.repairing() || !source.isFolder()) {
      return false;
    }
    try {
      Optional<String> now =
          engine.find(head, settings, source).map(known -> known.model().commit());
      return now.isEmpty() || !now.equals(appliedModel(source).map(Model::commit));
    } catch (StepFailure missingOrHalfCopied) {
      return true;
    }
  }

  /** In a repair, returns a warning for each input that has changed. */
  public List<Problem> notApplied() {
    return Stream.concat(
            changedFiles().stream().map(AppliedInputs::notApplied), secrets().notApplied().stream())
        .toList();
  }

  /**
   * In a repair, returns the finding to report instead of starting the server, if a start would
   * load changed files.
   */
  public Optional<Finding> refusalToStart() {
    return Optional.of(changedFiles())
        .filter(changed -> !changed.isEmpty())
        .map(
            changed ->
                Finding.needsOperator(
                    engine.title() + " cannot be started as it was applied",
                    "A change to " + String.join(" and to ", changed) + " is not applied yet",
                    APPLY));
  }

  private List<String> changedFiles() {
    List<String> changed = new ArrayList<>();
    for (ModelSource source : engine.sources(settings)) {
      if (hasChanged(source)) {
        changed.add(
            source.isDraft() ? "the draft in " + source.id() : "the model " + settings.model());
      }
    }
    if (inspection.repairing()) {
      List<String> then = applied.map(this::filesOf).map(NamedFiles::options).orElse(List.of());
      if (!currentFiles().options().equals(then)) {
        changed.add("a file that " + engine.id("flags") + " names");
      }
    }
    return changed;
  }

  private Optional<Model> appliedModel(ModelSource source) {
    return applied
        .filter(found -> found.source().equals(source()))
        .map(AppliedInputs::model)
        .flatMap(
            model ->
                source.isDraft() ? model.draft() : Optional.of(model.withDraft(Optional.empty())));
  }

  private String source() {
    return engine.sources(settings).stream().map(ModelPins::key).collect(Collectors.joining(" "));
  }

  private NamedFiles filesOf(AppliedInputs record) {
    return NamedFiles.asListed(record.files(), engine.flags(settings), engine.writingOptions());
  }

  private NamedFiles currentFiles() {
    return NamedFiles.on(head, engine.flags(settings), engine.writingOptions());
  }

  private static StepFailure unpinned() {
    return new StepFailure(new Problem("The model's pin is gone from the head", "", APPLY));
  }
}
