package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ArgumentDiffTest {
  private static final String SAME = "\"podman\",\"run\",\"--rm\"," + "\"--env=A=b c\",".repeat(9);

  @Test
  void aChangedFlagIsShownAsThatFlagWithoutTheHashesThatFollowFromIt() {
    String file =
        """
          "cluster":"%1$s",
            "server":[%2$s]
        # Written by strixup, which replaces edits. Checksum %1$s
        ExecStartPre=/bin/ln -sfn %1$s %%t/strixup-a.inputs
        """;
    String before = file.formatted("aaaa", SAME + "\"--size\",\"2048\"");
    String after =
        file.formatted("bbbb", SAME + "\"--size\",\"4096\",\"--seed\",\"-1\",\"--quick\"");

    assertThat(ArgumentDiff.of(before, after).lines())
        .containsExactly(
            "- server: --size 2048",
            "+ server: --size 4096",
            "+ server: --seed -1",
            "+ server: --quick");
  }

  @Test
  void whatHasNothingToBeComparedWithStaysWhole() {
    String line = "\"server\":[" + SAME + "]";

    assertThat(ArgumentDiff.of("", line)).isEqualTo("+ " + line);
  }

  @Test
  void aMovedArgumentIsShownAlone() {
    String start = "ExecStart=" + SAME.replace(',', ' ');

    assertThat(ArgumentDiff.of(start + "-a -b -c", start + "-b -c -a").lines())
        .containsExactly("- ExecStart: -a", "+ ExecStart: -a");
  }
}
