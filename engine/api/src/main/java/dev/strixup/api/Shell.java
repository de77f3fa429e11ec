package dev.strixup.api;

/** A node as a change's action sees it: the only way to write. */
public interface Shell extends Node {
  /** Runs a command that may change the node, whatever its exit code. */
  Output attempt(Command command);

  /**
   * Runs a command that may change the node and must succeed, and returns its standard output.
   *
   * @throws StepFailure with the command and its output, on any exit code but 0
   */
  default String run(Command command) {
    return attempt(command).orFail(command).stdout();
  }

  /** The shell of another node, for work that drives both ends of a link. */
  Shell on(Node other);
}
