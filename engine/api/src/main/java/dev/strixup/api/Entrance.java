package dev.strixup.api;

import java.util.List;

/**
 * A proxy between clients and the model server, which can hold requests while the server is down. A
 * module provides it through {@link Subject#entrance}. Every inspection passed to these methods is
 * for the head, and has no facts.
 */
public interface Entrance<S> {
  /** The settings that name the clients' keys. A rollback leaves these as they are. */
  List<String> keySettings();

  /** Whether clients can reach the entrance, whatever the state of the server behind it. */
  boolean answers(Inspection<S> inspection);

  /** Returns the endpoint that {@code connect} uses, given the model server's own endpoint. */
  ModelServer.Endpoint endpoint(Inspection<S> inspection, ModelServer.Endpoint server);

  /**
   * Makes new requests wait. A run calls this before it interrupts the server, and repeats the call
   * until it returns 0. A hold that is neither renewed nor released must expire by itself.
   *
   * @param holder distinguishes this hold from others
   * @param servers the {@linkplain Scope#number numbers} of the servers to hold; 0 is the only
   *     server of a cluster without {@code models}
   * @return how many requests in flight are still worth waiting for
   */
  int hold(Inspection<S> inspection, String holder, List<Integer> servers);

  /**
   * Ends a hold.
   *
   * @param interrupted whether the server may have been disrupted during the hold, even if it does
   *     not show that yet
   */
  void release(Inspection<S> inspection, String holder, boolean interrupted);

  /**
   * Ends every hold, because the run has stopped. Requests then reach each server, or fail if it is
   * down.
   */
  void releaseAll(Inspection<S> inspection);

  /** Makes an on-demand server load its model and keep it loaded for some minutes. */
  void wake(Inspection<S> inspection, int server);
}
