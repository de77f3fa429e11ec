package dev.strixup.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the commands need to know about a module that serves a model. The module provides it through
 * {@link Subject#modelServer}. Its methods only read. Unless a method says otherwise, its
 * inspection is for the head. Inspections have no facts.
 */
public interface ModelServer<S> {
  /** Whether the API answers now, or would once an on-demand model has been loaded. */
  boolean serving(Inspection<S> inspection);

  /**
   * Whether the model does real work: it answers a short request, or is making progress on other
   * requests. This may take a few minutes, and leaves no request running on the server.
   */
  default boolean working(Inspection<S> inspection) {
    return serving(inspection);
  }

  /**
   * Whether the server is starting, for example loading the model. While this is true during a run,
   * {@code watch} raises no alert, so it must become false if the start hangs or keeps failing.
   */
  default boolean starting(Inspection<S> inspection) {
    return false;
  }

  /** Returns the server's state and number of nodes, for {@code status}. */
  default Condition condition(Inspection<S> inspection) {
    State state =
        serving(inspection) ? State.SERVING : starting(inspection) ? State.LOADING : State.FAILED;
    return new Condition(state, inspection.nodes().size());
  }

  /**
   * Returns the change that restarts the server as it is installed on the inspected node, which
   * need not be the head. {@code restart} uses it when no step can run because another node is
   * unreachable.
   */
  default Optional<Change> restartInPlace(Inspection<S> inspection) {
    return Optional.empty();
  }

  /**
   * Returns the engine's memory estimates, or empty if the module cannot be used in a cluster with
   * several models.
   */
  default Optional<Sizing<S>> sizing() {
    return Optional.empty();
  }

  /** Returns the endpoint that {@code connect} uses. */
  Endpoint endpoint(Inspection<S> inspection);

  /**
   * Returns the model's benchmark, or empty if the model does not generate text. Without a
   * benchmark, {@code upgrade} relies on the steps and on {@link #serving}.
   */
  Optional<Benchmark> benchmark(Inspection<S> inspection);

  /**
   * The changes to the inspected settings that {@code tune} should try, in order.
   *
   * @param typed the model's settings as written in the cluster file, named as in a {@link Variant}
   */
  default List<Variant> variants(Inspection<S> inspection, Map<String, Object> typed) {
    return List.of();
  }

  /** The choices that {@code models} lists. Without a cluster file both arguments are empty. */
  List<Table> catalog(Optional<S> settings, List<Node> nodes);

  /** Returns tables that show whether the model that the user names would fit. */
  List<Table> fit(Inspection<S> inspection, String model);

  /** A server's current state. An unloaded server loads its model when a request needs it. */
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

  /** A server's state, and the number of nodes that it uses, starting with its head. */
  record Condition(State state, int nodes) {}

  /**
   * The address and properties of an OpenAI-compatible API.
   *
   * @param host the address at which the head itself reaches the API, or the absolute path of a
   *     Unix socket on the head
   * @param port the API's port, which is also the local port that {@code connect} tries first
   * @param model the name that clients ask for
   * @param notes what else clients should know, such as what the model cannot do
   * @param context the most tokens that one request may have, or 0 if that is not known
   * @param chatPage whether the root URL serves a chat page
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
