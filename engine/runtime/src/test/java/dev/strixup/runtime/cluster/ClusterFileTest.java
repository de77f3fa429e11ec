package dev.strixup.runtime.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.api.Secret;
import dev.strixup.runtime.BadInput;
import dev.strixup.workflows.Plan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterFileTest {
  private static final String CLEAN =
      """
      version: 1
      name: no
      nodes:
        - ssh: ops@a.invalid
        - ssh: ops@b.invalid:2222
          name: second
      link:
        mtu: 9000
        min-gigabits: 40
        mode: fast-path
        firmware: 4.90
      """;

  @TempDir Path folder;

  @Test
  void aCleanFileGivesItsNodesSettingsAndOrder() throws IOException {
    Cluster cluster = load(CLEAN);
    assertThat(cluster.name()).isEqualTo("no");
    assertThat(cluster.nodes())
        .extracting(node -> node.name() + " " + node.endpoint())
        .containsExactly("a.invalid ops@a.invalid:22", "second ops@b.invalid:2222");
    assertThat(Samples.link(cluster))
        .isEqualTo(
            new Samples.Link(
                9000,
                Optional.of(40.0),
                Samples.Mode.FAST_PATH,
                Optional.of("4.90"),
                Map.of(),
                List.of(),
                Optional.empty()));
    assertThat(cluster.steps())
        .containsExactly(
            new Plan.Entry("link.up", List.of(0, 1), List.of(), List.of()),
            new Plan.Entry("app.serve", List.of(0), List.of("link.up"), List.of("link.up")));
  }

  static Stream<byte[]> asPeopleTypeIt() {
    return Stream.concat(
        Stream.of(
            CLEAN.getBytes(StandardCharsets.UTF_16),
            ("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE),
            ("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE)),
        Stream.of(
                "\uFEFF" + CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                "---\n" + CLEAN.replace("\n", " # 屋根裏 “чердак” 😀\n"),
                CLEAN
                    .replace("nodes", "NODES")
                    .replace("link", "Link")
                    .replace("min-gigabits", "Min_Gigabits")
                    .replace("fast-path", "FAST_PATH"),
                CLEAN.replace("9000", "\"9000\"").replace("version: 1", "version: '1'"),
                CLEAN.replace(" ", "\u00A0"),
                CLEAN.replace("- ssh: ops@a", "- ops@a"),
                "x-base: &base {mtu: 9000, mode: off}\n" + CLEAN.replace("mtu: 9000", "<<: *base"),
                CLEAN + "app:\nwaive:\n")
            .map(text -> text.getBytes(UTF_8)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("asPeopleTypeIt")
  void aFileAsPeopleTypeItMeansTheSame(byte[] typed) throws IOException {
    Cluster clean = load(CLEAN);
    Cluster cluster = Samples.load(folder, typed);
    assertThat(List.of(cluster.name(), cluster.nodes(), cluster.steps(), Samples.link(cluster)))
        .isEqualTo(List.of(clean.name(), clean.nodes(), clean.steps(), Samples.link(clean)));
  }

  @Test
  void aLoneHostIsAWholeFile() throws IOException {
    assertThat(load("nodes: a.invalid").name()).isEqualTo("a.invalid");
  }

  @Test
  void nodesOnOneHostAreToldApartByPort() throws IOException {
    assertThat(load("nodes: ['a.invalid:1', 'a.invalid:2']").nodeNames())
        .containsExactly("a.invalid-1", "a.invalid-2");
  }

  @Test
  void mapKeysAndOddTextAreKeptAsTheyAre() throws IOException {
    Samples.Link link =
        Samples.link(
            load(
                CLEAN
                    + "  env: {My_Var: \"$(id) '%s'\\n\"}\n  flags: --one\n  token: {file: keys/t}\n"));
    assertThat(link.env()).isEqualTo(Map.of("My_Var", "$(id) '%s'\n"));
    assertThat(link.flags()).containsExactly("--one");
    assertThat(link.token())
        .contains(new Secret(Secret.Source.FILE, folder.resolve("keys/t").toString()));
  }

  static Stream<Arguments> mistakes() {
    String bomb =
        IntStream.range(1, 12)
            .mapToObj(n -> "x-%d: &a%d [%s]\n".formatted(n, n, ("*a" + (n - 1) + ",").repeat(9)))
            .collect(joining("", "x-0: &a0 x\n", ""));
    return Stream.of(
        Arguments.of("", 1, "empty"),
        Arguments.of("just words", 1, "holds no keys"),
        Arguments.of(CLEAN.replace("nodes", "ndoes"), 3, "Did you mean \"nodes\""),
        Arguments.of(CLEAN.replace("link:", "lnik:"), 7, "Did you mean \"link\""),
        Arguments.of(CLEAN.replace("mtu", "mut"), 8, "Did you mean \"mtu\""),
        Arguments.of(CLEAN.replace("9000", "9k"), 8, "whole number"),
        Arguments.of(CLEAN.replace("9000", "9"), 8, "link.mtu: too small"),
        Arguments.of(CLEAN.replace("fast-path", "fastpath"), 10, "Did you mean \"fast-path\""),
        Arguments.of(CLEAN.replace("version: 1", "version: 2"), 1, "reads version 1"),
        Arguments.of(CLEAN.replace("name: no", "name: $(id)"), 2, "cannot be a name"),
        Arguments.of(
            CLEAN.replace("ops@a.invalid", "ssh ops@a.invalid"), 4, "Leave out the command"),
        Arguments.of(
            CLEAN.replace("ops@a.invalid", "-oProxyCommand=id"), 4, "expected [user@]host"),
        Arguments.of(CLEAN.replace("ops@a.invalid", "“ops@a.invalid”"), 4, "typographic quotes"),
        Arguments.of(CLEAN.replace("ops@a.invalid", "ops@a\u200B.invalid"), 4, "U+200B"),
        Arguments.of(CLEAN.replace("ops@b.invalid:2222", "root@A.invalid"), 5, "duplicate node"),
        Arguments.of(CLEAN.replace("second", "a.invalid"), 5, "duplicate node name"),
        Arguments.of(CLEAN.replace("  mtu", "\tmtu"), 8, "tab"),
        Arguments.of(CLEAN.replace("4.90", "\"4.90"), 11, "not valid YAML"),
        Arguments.of(CLEAN + "  mtu: 1\n", 12, "first given on line 8"),
        Arguments.of(CLEAN + "  MTU: 1\n", 12, "first given on line 8"),
        Arguments.of(CLEAN + "LINK: {}\n", 12, "first given on line 7"),
        Arguments.of(CLEAN + "waive: [sped]\n", 12, "Did you mean \"speed\""),
        Arguments.of(CLEAN + "modules: [app]\n", 12, "needs address"),
        Arguments.of(CLEAN + "ssh:\n  config: nowhere\n", 13, "cannot read"),
        Arguments.of(CLEAN + "---\nname: b\n", 12, "second document"),
        Arguments.of(CLEAN + "x-a: \u0007\n", 12, "U+0007"),
        Arguments.of("x-a: &a [*a]\n", 1, "aliases expanded"),
        Arguments.of(bomb, 1, "aliases expanded"),
        Arguments.of("x-a: " + "[".repeat(5000), 1, "nested"),
        Arguments.of("#".repeat(2 << 20), 1, "1 MiB"),
        Arguments.of(
            IntStream.range(0, 65)
                .mapToObj(n -> "- n" + n + "\n")
                .collect(joining("", "nodes:\n", "")),
            1,
            "more than 64"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("mistakes")
  void aMistakeGetsItsLineCauseAndASuggestion(String text, int line, String words) {
    BadInput bad = catchThrowableOfType(BadInput.class, () -> load(text));
    assertThat(bad.getMessage() + " " + bad.suggestion()).contains("c.yaml:" + line + ": ", words);
    assertThat(bad.suggestion()).isNotBlank();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token: hf_planted",
        "token: {value: hf_planted}",
        "token: [hf_planted]",
        "token: \"hf_planted",
        "token: {env: hf_planted-1}",
        "token:hf_planted"
      })
  void noMessageRepeatsALiteralSecret(String line) {
    BadInput bad = catchThrowableOfType(BadInput.class, () -> load(CLEAN + "  " + line + "\n"));
    assertThat(bad.getMessage() + bad.suggestion()).contains("c.yaml:12").doesNotContain("planted");
  }

  @Test
  void anyMangledFileIsReadOrRefusedWithALine() {
    Random random = new Random(11);
    List<String> pieces =
        List.of(
            "\n",
            " ",
            "\t",
            ":",
            "- ",
            "[",
            "]",
            "{",
            "}",
            "&a ",
            "*a",
            "!!",
            "!x ",
            "\"",
            "'",
            "|",
            ">",
            "<<: ",
            "? ",
            "%",
            "\\",
            "\"\\U99999999\"",
            "\u2028",
            "\u0085",
            "😀",
            "~",
            "#");
    int refused = 0;
    for (int round = 0; round < 5_000; round++) {
      StringBuilder text = new StringBuilder(CLEAN);
      for (int edits = random.nextInt(4); edits >= 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(at, at + random.nextInt(3), pieces.get(random.nextInt(pieces.size())));
      }
      try {
        assertThat(ClusterFile.parse(Path.of("c.yaml"), text.toString()).name())
            .matches("[\\w.-]+");
      } catch (BadInput bad) {
        assertThat(bad).hasMessageMatching("(?s)c\\.yaml:\\d+: .+");
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 4_900);
  }

  private Cluster load(String text) throws IOException {
    return Samples.load(folder, text.getBytes(UTF_8));
  }
}
