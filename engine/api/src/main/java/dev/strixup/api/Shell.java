package dev.strixup.api;

/** A node, as a change's action sees it. This is the only interface that may modify a node. */
public interface Shell extends Node {
  /** Runs a command that may change the node, and returns its output whatever the exit code. */
  Output attempt(Command command);

  /**
   * Runs a command that may change the node and must succeed, and returns its standard output.
   *
   * @throws StepFailure if the exit code is not 0; the problem shows the command and its output
   */
  default String run(Command command) {
    return attempt(command).orFail(command).stdout();
  }

  /** Returns the shell of another node, for work that involves both ends of a link. */
  Shell on(Node other);
}
