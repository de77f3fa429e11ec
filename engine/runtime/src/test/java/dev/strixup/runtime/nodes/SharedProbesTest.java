package dev.strixup.runtime.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SharedProbesTest {
  private final SharedProbes probes = new SharedProbes();
  private final AtomicInteger runs = new AtomicInteger();

  private String ask(SharedProbes.OfStep step, int node, Command command) {
    return step.answer(node, command, () -> new Output(0, "" + runs.incrementAndGet(), ""))
        .stdout();
  }

  private SharedProbes.OfStep step(String id) {
    return probes.of(id).orElseThrow();
  }

  @Test
  void onlyTheSameQuestionOfTheSameStepForAnotherServerGetsTheSameAnswer() {
    Command date = Command.of("date");
    SharedProbes.OfStep first = step("app.image@a");
    SharedProbes.OfStep second = step("app.image@b");

    assertThat(List.of(ask(first, 0, date), ask(first, 0, date))).containsExactly("1", "2");
    assertThat(List.of(ask(second, 0, date), ask(second, 0, date))).containsExactly("1", "2");
    assertThat(ask(step("app.image@c"), 1, date)).isEqualTo("3");
    assertThat(ask(step("app.image@c"), 0, date.asRoot())).isEqualTo("4");
    assertThat(ask(step("app.image@c"), 0, date.withInput("x"))).isEqualTo("5");
    assertThat(ask(step("app.other@a"), 0, date)).isEqualTo("6");
    assertThat(probes.of("app.image")).isEmpty();
  }
}
