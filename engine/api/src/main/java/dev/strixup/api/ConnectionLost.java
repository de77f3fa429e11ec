package dev.strixup.api;

/** Thrown when the node cannot be reached. A step must let it propagate, and the engine retries. */
public final class ConnectionLost extends RuntimeException {
  public ConnectionLost(String message) {
    super(message);
  }

  public ConnectionLost(String message, Throwable cause) {
    super(message, cause);
  }
}
