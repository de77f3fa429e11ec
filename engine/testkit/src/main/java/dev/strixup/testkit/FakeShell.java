package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Shell;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** A fake node as a step sees it. */
final class FakeShell implements Shell {
  private final FakeNode node;
  private final BiFunction<FakeNode, Command, Output> execute;
  private final IntFunction<FakeNode> others;

  FakeShell(
      FakeNode node, BiFunction<FakeNode, Command, Output> execute, IntFunction<FakeNode> others) {
    this.node = node;
    this.execute = execute;
    this.others = others;
  }

  @Override
  public String name() {
    return node.name();
  }

  @Override
  public int index() {
    return node.index();
  }

  @Override
  public Output probe(Command command) {
    return execute.apply(node, command);
  }

  @Override
  public Output attempt(Command command) {
    return execute.apply(node, command);
  }

  @Override
  public Shell on(Node other) {
    return new FakeShell(others.apply(other.index()), execute, others);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FakeShell shell && shell.node.equals(node);
  }

  @Override
  public int hashCode() {
    return node.index();
  }
}
