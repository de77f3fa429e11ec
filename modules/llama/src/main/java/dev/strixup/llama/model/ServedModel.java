package dev.strixup.llama.model;

import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.Task;
import java.util.List;
import java.util.Optional;

/** The model that the settings name, as far as the head knows it without the hub. */
public record ServedModel(LlamaSettings settings) {
  /** How many nodes serve it; a fact about the head, given once it is known and fits. */
  public static final String NODES = "llama.nodes";

  /** The value of {@code --tensor-split}; a fact about the head, given only if it is needed. */
  public static final String TENSOR_SPLIT = "llama.tensor-split";

  /** The nodes that serve, the head first. The step needs {@link #NODES}. */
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

  /** Empty if llama.cpp's own shares will do. The step uses {@link #TENSOR_SPLIT}. */
  public static String tensorSplit(Inspection<?> inspection) {
    return inspection.findFact(inspection.head(), TENSOR_SPLIT).orElse("");
  }

  /** The value of {@code --ctx-checkpoints}; empty if the default will do, or a flag sets it. */
  public String checkpoints(Model model) {
    return Checkpoints.of(model, settings).option();
  }

  /** Its id is the repository, or the folder of a file as the cluster file spells it. */
  public ModelSource source() {
    return source(
        settings.isFile() ? file().folder() : settings.model().replaceFirst(":.*", ""),
        settings.revision());
  }

  private ModelSource source(String id, String revision) {
    return new ModelSource("llama", id, revision, settings.hub(), settings.hfToken(), format());
  }

  /** What the API calls it, unless {@code served-name} is set. */
  public String name() {
    return settings.isFile() ? file().modelName() : settings.model();
  }

  /** For a model that is known to be pinned or on the head. A file's id is its absolute folder. */
  public Model require(Node head) {
    return known(head).orElseThrow().model();
  }

  /**
   * A hub's model as it was pinned, or a file as it is now. A file's headers take megabytes, so its
   * pin stands in for them for as long as its size and time stay the same.
   */
  Optional<Engine.Known> known(Node head) {
    if (!settings.isFile()) {
      return ModelPins.read(head, source()).map(pin -> new Engine.Known(pin, true));
    }
    Model listed = file().in(source().on(head).id()).list(head, format());
    return ModelPins.read(head, source(listed.id(), listed.commit()))
        .map(pin -> new Engine.Known(pin, true))
        .or(() -> Optional.of(new Engine.Known(described(head, listed), false)));
  }

  Change pin(Model model) {
    if (!settings.isFile()) {
      return ModelPins.save(source(), model);
    }
    Change save = ModelPins.save(source(model.id(), model.commit()), model);
    return Change.of("Record the header of " + name(), save.action())
        .withDiff("+ %d whole file(s) in %s".formatted(model.files().size(), model.id()));
  }

  public ModelFile firstPart(Model model) {
    return format().parts(model).get(0);
  }

  public Optional<ModelFile> projector(Model model) {
    return format().projectorAmong(model.files());
  }

  GgufFormat format() {
    if (settings.isFile()) {
      // A projector that happens to lie in the same folder may be another model's.
      return new GgufFormat(name(), settings.projector().replaceFirst("^auto$", "none"));
    }
    return new GgufFormat(settings.model().replaceFirst("^[^:]*:?", ""), settings.projector());
  }

  private HeadFile file() {
    return new HeadFile(settings.model());
  }

  private Model described(Node head, Model listed) {
    return listed.withConfig(format().describe(head, listed.id(), listed));
  }
}
