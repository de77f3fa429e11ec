package dev.strixup.api;

/** A machine, as an inspection sees it. Safe to use from several threads. */
public interface Node {
  String name();

  /** The node's position in the cluster file. The head is 0. */
  int index();

  default boolean isHead() {
    return index() == 0;
  }

  /**
   * Runs a read-only command, and returns its output whatever the exit code. The command starts in
   * the SSH user's home folder, with {@code LC_ALL=C} and the sbin folders on the path. The exit
   * code is 127 if the program is missing, and 124 if the command times out.
   *
   * @throws ConnectionLost if the node cannot be reached; a step must let this propagate
   */
  Output probe(Command command);

  /**
   * Runs a read-only command that must succeed, and returns its standard output.
   *
   * @throws StepFailure if the exit code is not 0; the problem shows the command and its output
   */
  default String read(Command command) {
    return probe(command).orFail(command).stdout();
  }
}
