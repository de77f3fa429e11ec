package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class UnitFileTest {
  @Test
  void systemdFindsNothingToExpandOrSplit() {
    assertThat(UnitFile.commandLine(List.of("/bin/echo", "$HOME %h \"a\\b\"\nUser=root", ";", "")))
        .isEqualTo(
            "/bin/echo \\\n  \"$$HOME %%h \\\"a\\\\b\\\"\\x0aUser=root\" \\\n  \";\" \\\n  \"\"");
  }

  @Property(seed = "5", tries = 200)
  void aWordNeverStartsANewLine(@ForAll String word) {
    assertThat(UnitFile.commandLine(List.of(word))).doesNotContain("\n", "\r");
  }
}
