package dev.strixup.api;

/** A machine, as an inspection sees it. Safe to use from several threads. */
public interface Node {
  String name();

  /** The place in the cluster file, from 0, which is the head. */
  int index();

  default boolean isHead() {
    return index() == 0;
  }

  /**
   * Runs a command that changes nothing, whatever its exit code. It starts in the home folder of
   * the SSH user, with {@code LC_ALL=C} and the sbin folders on the path. A missing program gives
   * exit code 127, and a command that outlasts its timeout 124.
   *
   * @throws ConnectionLost which a step lets pass
   */
  Output probe(Command command);

  /**
   * The standard output of a command that changes nothing and must succeed.
   *
   * @throws StepFailure with the command and its output, on any exit code but 0
   */
  default String read(Command command) {
    return probe(command).orFail(command).stdout();
  }
}
