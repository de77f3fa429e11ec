package dev.strixup.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the commands need to know of a module that serves a model. The module offers it through
 * {@link Subject#modelServer}. It only reads. Each inspection is of the head, and has no facts.
 */
public interface ModelServer<S> {
  /** Whether the API answers now, or would once an on-demand model has been loaded. */
  boolean serving(Inspection<S> inspection);

  /**
   * Whether the model does real work: it answers a short request, or is making progress on other
   * requests. This may take a few minutes, and leaves no request behind.
   */
  default boolean working(Inspection<S> inspection) {
    return serving(inspection);
  }

  /**
   * Whether the server is on its way up, as while it loads the model. {@code watch} then raises no
   * alert during a run, so this must turn false if the start hangs or keeps failing.
   */
  default boolean starting(Inspection<S> inspection) {
    return false;
  }

  /** For {@code status}. */
  default Condition condition(Inspection<S> inspection) {
    State state =
        serving(inspection) ? State.SERVING : starting(inspection) ? State.LOADING : State.FAILED;
    return new Condition(state, inspection.nodes().size());
  }

  /**
   * What would restart the server as it is installed on the inspected node, which need not be the
   * head. {@code restart} uses it while another node is out of reach, so that no step can run.
   */
  default Optional<Change> restartInPlace(Inspection<S> inspection) {
    return Optional.empty();
  }

  /** Empty if the module cannot serve one of several models. */
  default Optional<Sizing<S>> sizing() {
    return Optional.empty();
  }

  /** Where {@code connect} finds the API. */
  Endpoint endpoint(Inspection<S> inspection);

  /**
   * Empty if the model does not generate text. {@code upgrade} then relies on the steps and on
   * {@link #serving}.
   */
  Optional<Benchmark> benchmark(Inspection<S> inspection);

  /**
   * The changes that {@code tune} is to try from the inspected settings, in order.
   *
   * @param typed the model's settings as the file gives them, named as in a {@link Variant}
   */
  default List<Variant> variants(Inspection<S> inspection, Map<String, Object> typed) {
    return List.of();
  }

  /** The choices that {@code models} lists. Without a cluster file both arguments are empty. */
  List<Table> catalog(Optional<S> settings, List<Node> nodes);

  /** Whether a model that the user names would fit. */
  List<Table> fit(Inspection<S> inspection, String model);

  /** What a server does now. An unloaded one is ready to load its model when that is asked for. */
  enum State {
    SERVING,
    LOADING,
    UNLOADED,
    FAILED;

    /** Whether a client's request would be answered. */
    public boolean isUsable() {
      return this == SERVING || this == UNLOADED;
    }
  }

  /** A server's state, and how many nodes it has, from its head on. */
  record Condition(State state, int nodes) {}

  /**
   * An OpenAI API.
   *
   * @param host the address by which the head itself reaches it, or the absolute path of a Unix
   *     socket there
   * @param port also the one that {@code connect} tries first on this machine
   * @param model the name that clients ask for
   * @param notes what else they should know, such as what the model cannot do
   * @param context the most tokens that one request may have, or 0 if that is not known
   * @param chatPage whether a browser finds a chat page at the root
   */
  record Endpoint(
      String host,
      int port,
      String model,
      boolean needsKey,
      List<String> notes,
      int context,
      boolean chatPage) {
    public Endpoint {
      notes = List.copyOf(notes);
    }

    public Endpoint(String host, int port, String model, boolean needsKey, List<String> notes) {
      this(host, port, model, needsKey, notes, 0, false);
    }
  }
}
