package dev.strixup.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  private static final List<List<String>> TABLE =
      List.of(
          List.of("Node", "First token (ms)", "Image", "What happened"),
          List.of(
              "ハロ", "221", "sha256:" + "a".repeat(64), "it wrote a sentence that goes on and on"),
          List.of("b", "", "", "nothing"));

  @Test
  void whatGoesToNoScreenIsLeftWhole() {
    assertThat(shown(Words.columns(TABLE), 0))
        .hasSize(3)
        .anyMatch(line -> line.contains("a".repeat(64) + "  it wrote"))
        .noneMatch(line -> line.endsWith(" "));
  }

  @Test
  void headingsAndSentencesWrapWithinTheirColumns() {
    assertThat(shown(Words.columns(TABLE), 60))
        .containsExactly(
            "  Node  First  Image                What happened",
            "        token",
            "        (ms)",
            "  ハロ  221    sha256:aaaaaaaaaaaa  it wrote a sentence that",
            "                                    goes on and on",
            "  b                                 nothing");
  }

  @Test
  void columnsWithoutRoomGoBeneathTheirRow() {
    assertThat(shown(Words.columns(TABLE), 48))
        .containsSequence(
            "  ハロ  221               sha256:aaaaaaaaaaaa",
            "      What happened: it wrote a sentence that",
            "      goes on and on");
  }

  @Test
  void aTableFitsEveryWidthAndLosesNothing() {
    for (int width = 20; width < 120; width++) {
      int most = width;
      List<String> lines = shown(Words.columns(TABLE), width);
      assertThat(lines).allMatch(line -> Layout.width(line) <= most);
      assertThat(String.join(" ", lines)).contains("221", "sentence", "nothing");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "`podman rm --force a-box`",
        "strixup apply ./some/folder/attic.yaml --yes",
        "sudo nft insert rule inet filter input ip saddr 192.0.2.1 accept",
        "echo 'options a b=1' | sudo tee /etc/modprobe.d/a.conf",
        "$ curl --silent --fail http://127.0.0.1:8000/health"
      })
  void aCommandIsNeverBroken(String command) {
    assertThat(shown(List.of("  Mend the cause, then run: " + command), 30))
        .containsExactly("  Mend the cause, then run:", "  " + command);
  }

  @Test
  void aLineHangsUnderItsTextOnlyWhereThatLeavesRoom() {
    assertThat(shown(List.of("12:00 " + Layout.HANG + "Write the file /etc/a/long/path/to/it"), 24))
        .containsExactly("12:00 Write the file", "  /etc/a/long/path/to/it");
    assertThat(shown(List.of("12:00 a-long-step " + Layout.HANG + "Write the file"), 28))
        .containsExactly("12:00 a-long-step Write the", "    file");
  }

  @Test
  void quotedOutputKeepsItsMargin() {
    assertThat(shown(List.of(Terminal.Style.FAINT.on("  | sudo is not there, so it failed")), 24))
        .containsExactly("  | sudo is not there,", "  | so it failed");
  }

  private static List<String> shown(List<String> lines, int width) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream stream = new PrintStream(out, true, UTF_8);
    Terminal.Screen screen = new Terminal.Screen(24, width, false, false);
    new Terminal(InputStream.nullInputStream(), stream, stream, screen).lines(lines);
    return out.toString(UTF_8).lines().toList();
  }

  @ParameterizedTest
  @CsvSource({"attic, 5", "屋根裏, 6", "ＡＩ, 4", "ｱｲ, 2", "🚀, 2", "e\u0301, 1", "a\uE010b, 2"})
  void aCharacterTakesTheColumnsThatATerminalGivesIt(String text, int columns) {
    assertThat(Layout.width(text)).isEqualTo(columns);
  }
}
