package dev.strixup.llama.model;

import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.HubName;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.Task;
import java.util.List;
import java.util.Optional;

/** The model or the draft that the settings name, as far as the head knows it without the hub. */
public record ServedModel(LlamaSettings settings, boolean isDraft) {
  /**
   * A fact about the head: how many nodes serve the model. It is given once the model is known and
   * fits.
   */
  public static final String NODES = "llama.nodes";

  /** The value of {@code --tensor-split}; a fact about the head, given only if it is needed. */
  public static final String TENSOR_SPLIT = "llama.tensor-split";

  public ServedModel(LlamaSettings settings) {
    this(settings, false);
  }

  /** Returns the draft. The settings must use one. */
  public static ServedModel draft(LlamaSettings settings) {
    return new ServedModel(settings, true);
  }

  /** Returns the snapshots of a model and its draft that the head's cache must hold. */
  static List<Model> fromHub(Model model) {
    return model.snapshots().stream().filter(each -> !each.isFolder()).toList();
  }

  /**
   * Returns the nodes that serve, head first. The calling step must declare that it needs {@link
   * #NODES}.
   */
  public static List<Node> members(Inspection<?> inspection) {
    return inspection
        .nodes()
        .subList(0, Integer.parseInt(inspection.fact(inspection.head(), NODES)));
  }

  /** How many requests the server works on at once. */
  public int slots() {
    return Slots.of(settings.flags()).count();
  }

  public Task task(Model model) {
    return ModelTask.of(model, settings);
  }

  /** The options that make llama.cpp serve the model's task. */
  public List<String> taskOptions(Model model) {
    return ModelTask.options(model, settings);
  }

  /**
   * Returns the layer split, or an empty string to keep llama.cpp's default. The calling step must
   * declare that it uses {@link #TENSOR_SPLIT}.
   */
  public static String tensorSplit(Inspection<?> inspection) {
    return inspection.findFact(inspection.head(), TENSOR_SPLIT).orElse("");
  }

  /**
   * Returns the value of {@code --ctx-checkpoints}. Empty if the default is suitable or a flag sets
   * it.
   */
  public String checkpoints(Model model, long context) {
    return Checkpoints.of(model, settings, context).option();
  }

  /**
   * Returns the source. Its id is the repository or, for a file, the folder as written in the
   * cluster file.
   */
  public ModelSource source() {
    return source(
        isFile() ? file().folder() : named().replaceFirst(":.*", ""),
        isDraft ? settings.draftRevision().orElseThrow() : settings.revision());
  }

  private ModelSource source(String id, String revision) {
    return new ModelSource(
        "llama", id, revision, settings.hub(), settings.hfToken(), format(), isDraft);
  }

  /** Returns the model's name in the API, unless {@code served-name} overrides it. */
  public String name() {
    return isFile() ? file().modelName() : named();
  }

  /**
   * Returns the model, which must be pinned or be a file on the head. For a file, the id is its
   * folder's absolute path.
   */
  public Model require(Node head) {
    return known(head).orElseThrow().model();
  }

  /**
   * Returns a hub model as it was pinned, or a file in its current state. A file's headers take
   * megabytes to read, so the pin is used instead while the file's size and time are unchanged.
   */
  Optional<Engine.Known> known(Node head) {
    if (!isFile()) {
      return ModelPins.read(head, source()).map(pin -> new Engine.Known(pin, true));
    }
    Model listed = file().in(source().on(head).id()).list(head, format());
    return ModelPins.read(head, source(listed.id(), listed.commit()))
        .map(pin -> new Engine.Known(pin, true))
        .or(() -> Optional.of(new Engine.Known(described(head, listed), false)));
  }

  Change pin(Model model) {
    if (!isFile()) {
      return ModelPins.save(source(), model);
    }
    Change save = ModelPins.save(source(model.id(), model.commit()), model);
    return Change.of(
            "Record the header of " + (isDraft ? "the draft " : "") + name(), save.action())
        .withDiff("+ %d whole file(s) in %s".formatted(model.files().size(), model.id()));
  }

  public ModelFile firstPart(Model model) {
    return format().parts(model).get(0);
  }

  public Optional<ModelFile> projector(Model model) {
    return format().projectorAmong(model.files());
  }

  GgufFormat format() {
    String projector = isDraft ? "none" : settings.projector();
    if (isFile()) {
      // A projector in the same folder may belong to another model.
      return new GgufFormat(name(), projector.replaceFirst("^auto$", "none"), isDraft);
    }
    return new GgufFormat(named().replaceFirst("^[^:]*:?", ""), projector, isDraft);
  }

  private String named() {
    return isDraft ? settings.draft().orElseThrow() : settings.model();
  }

  private boolean isFile() {
    return HubName.isPath(named());
  }

  private HeadFile file() {
    return new HeadFile(named());
  }

  private Model described(Node head, Model listed) {
    return listed.withConfig(format().describe(head, listed.id(), listed));
  }
}
