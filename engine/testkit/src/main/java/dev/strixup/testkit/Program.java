package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;

/** A stand-in for one program or script on a {@link FakeNode}. */
@FunctionalInterface
public interface Program {
  Output run(Command command);

  static Output prints(String stdout) {
    return new Output(0, stdout, "");
  }

  static Output fails(int exitCode, String stderr) {
    return new Output(exitCode, "", stderr);
  }
}
