package dev.strixup.api;

/** The node cannot be reached now. Steps let this pass, and the engine tries again. */
public final class ConnectionLost extends RuntimeException {
  public ConnectionLost(String message) {
    super(message);
  }

  public ConnectionLost(String message, Throwable cause) {
    super(message, cause);
  }
}
