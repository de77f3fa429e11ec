package dev.strixup.api;

import java.util.List;

/**
 * What stands between clients and the model server, and can make them wait while that is away. A
 * module offers it through {@link Subject#entrance}. Each inspection is of the head, and has no
 * facts.
 */
public interface Entrance<S> {
  /** The settings that name the clients' keys. A rollback leaves these as they are. */
  List<String> keySettings();

  /** Whether clients can reach it now, whatever the state of the server behind it. */
  boolean answers(Inspection<S> inspection);

  /** Where {@code connect} finds the API, given what the server says of itself. */
  ModelServer.Endpoint endpoint(Inspection<S> inspection, ModelServer.Endpoint server);

  /**
   * Makes new requests wait. A run calls this before it interrupts the server, and again until the
   * answer is 0. A hold that is neither renewed nor released must lapse by itself.
   *
   * @param holder tells this hold from others
   * @param servers their {@linkplain Scope#number numbers}; 0 is the only server of a cluster
   *     without {@code models}
   * @return how many requests in flight are still worth waiting for
   */
  int hold(Inspection<S> inspection, String holder, List<Integer> servers);

  /**
   * Ends a hold.
   *
   * @param interrupted whether the server may have been harmed meanwhile, even if it does not know
   *     that yet
   */
  void release(Inspection<S> inspection, String holder, boolean interrupted);

  /**
   * Ends every hold, since the run has stopped. Each server then answers clients, or fails them.
   */
  void releaseAll(Inspection<S> inspection);

  /** Has an on-demand server load its model, and keep it for some minutes. */
  void wake(Inspection<S> inspection, int server);
}
