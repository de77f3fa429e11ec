package dev.strixup.runtime;

import dev.strixup.api.Problem;
import java.util.List;

/** A command cannot continue. The problems give the user the full reason. */
public final class CannotContinue extends RuntimeException {
  private final List<Problem> problems;

  public CannotContinue(String problem, String evidence, String remedy) {
    this(List.of(new Problem(problem, evidence, remedy)));
  }

  public CannotContinue(List<Problem> problems) {
    super(problems.get(0).problem());
    this.problems = List.copyOf(problems);
  }

  public List<Problem> problems() {
    return problems;
  }
}
