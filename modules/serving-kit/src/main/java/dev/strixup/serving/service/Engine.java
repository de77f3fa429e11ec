package dev.strixup.serving.service;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.StepSpec;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the common steps need to know of a serving engine. */
public interface Engine<S extends ServerSettings> {
  /**
   * A model that can be described without the hub. {@code pinned} is true if it needs no new pin.
   */
  record Known(Model model, boolean pinned) {}

  Class<S> settings();

  /** The engine's section in the cluster file. */
  String module();

  /** The engine's name, as shown to the user. */
  String title();

  /** The fact about the head that is given once the model is pinned and fits. */
  String modelFact();

  ModelSource source(S settings);

  /** Empty unless the server is to load a draft model. */
  Optional<ModelSource> draftSource(S settings);

  /** The model, and then its draft if it has one. */
  default List<ModelSource> sources(S settings) {
    return Stream.concat(Stream.of(source(settings)), draftSource(settings).stream()).toList();
  }

  /**
   * Whether a described model has a head for multi-token prediction, and so can use {@code mtp}.
   */
  boolean hasMtpHead(Model model);

  /**
   * The fact about the head that holds the values which the defaults add to the settings, given the
   * nodes' memory. It is given together with {@link #modelFact}, unless the defaults add nothing.
   */
  default String allowanceFact() {
    return id("allowance");
  }

  /** What the API calls the model, unless {@code served-name} is set. */
  String modelName(S settings);

  /** Returns a hub model as it was pinned, or the user's own files as they are now. */
  Optional<Known> find(Node head, S settings, ModelSource source);

  /** The user's arguments for the server's command line. */
  List<String> flags(S settings);

  /** Matches the options that name a place for the server to write to. */
  String writingOptions();

  /** The nodes that serve, the head first. The step needs {@link #modelFact}. */
  List<Node> members(Inspection<S> inspection);

  /** The nodes whose caches hold the model; none if the server reads the user's own files. */
  List<Node> holders(Inspection<S> inspection, ModelSource source);

  /** Starts the spec of one of the engine's steps. */
  default StepSpec.Builder<S> step(String name) {
    return StepSpec.of(id(name), settings());
  }

  default String id(String step) {
    return module() + "." + step;
  }

  default ServerInputs<S> inputs(Inspection<S> inspection) {
    return new ServerInputs<>(this, inspection);
  }
}
