package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DiffTest {
  @Test
  void eachRemovedLineStandsBesideItsReplacement() {
    assertThat(Diff.of("a=1\nsame\nb=1\n", "a=2\nsame\nb=2\n").lines())
        .containsExactly("- a=1", "+ a=2", "- b=1", "+ b=2");
  }

  @Test
  void aLineThatMovesToAnotherSectionIsShown() {
    assertThat(Diff.of("[A]\nx=1\n[B]\ny=1\n", "[A]\n[B]\ny=1\nx=1\n")).isEqualTo("- x=1\n+ x=1");
  }
}
