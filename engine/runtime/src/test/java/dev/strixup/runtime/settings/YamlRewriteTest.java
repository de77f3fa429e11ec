package dev.strixup.runtime.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.runtime.BadInput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class YamlRewriteTest {
  @TempDir Path folder;

  /** The value is given as YAML. */
  private static Arguments example(String before, String path, String value, String after) {
    return Arguments.of(before, List.of(path.split("\\.")), YamlTree.parse(value).plain(), after);
  }

  static Stream<Arguments> scalars() {
    return Stream.of(
        example("a:   1   # why\n\nb: 2\n", "a", "-ub 512", "a:   -ub 512   # why\n\nb: 2\n"),
        example("a: 'x'\n", "a", "it's", "a: 'it''s'\n"),
        example("a: \"x\"\n", "a", "y", "a: \"y\"\n"),
        example("a: x\n", "a", "'{\"n\": 1}'", "a: '{\"n\": 1}'\n"),
        example("a: x\n", "a", "'null'", "a: \"null\"\n"),
        example("a: {b: x}\n", "a.b", "repo:tag", "a: {b: \"repo:tag\"}\n"),
        example("a: >- # why\n  x\n  # y\n\nb: 2\n", "a", "z", "a: z # why\n\nb: 2\n"),
        example("a: x\n  y # why\nb: 2\n", "a", "z", "a: z\n  # why\nb: 2\n"),
        example("# 🦉🦉\na: 1 # 🦉\n", "a", "2", "# 🦉🦉\na: 2 # 🦉\n"),
        example("a:\n\u00A0\u00A0b:\u00A01\n", "a.b", "2", "a:\n\u00A0\u00A0b:\u00A02\n"),
        example("a: [ 'x' ,y ]", "a", "[x, y]", "a: [ 'x' ,y ]"),
        example("A:\n  Max_Size: 1\n", "a.max-size", "2", "A:\n  Max_Size: 2\n"),
        example("maxSize: 1\n", "max-size", "2", "maxSize: 2\n"),
        example("Big: 1\nbig: 1\n", "big", "2", "Big: 1\nbig: 2\n"));
  }

  static Stream<Arguments> missingKeys() {
    return Stream.of(
        example("", "a.b", "1", "a:\n  b: 1\n"),
        example("# why", "a", "1", "# why\na: 1"),
        example("a:   # why\nb: 2\n", "a", "1", "a: 1   # why\nb: 2\n"),
        example("a: # why\nb: 2\n", "a.c", "1", "a: # why\n  c: 1\nb: 2\n"),
        example("a: ~\n", "a.c", "1", "a:\n  c: 1\n"),
        example("a: {}\n", "a.b.c", "1", "a: {b: {c: 1}}\n"),
        example("a: {b, c: }\n", "a.b", "1", "a: {b: 1, c: }\n"),
        example("a: { b: 1 } # why\n", "a.c", "[x]", "a: { b: 1, c: [x] } # why\n"),
        example("a: {\n  b: 1 # why\n}\n", "a.c", "2", "a: {\n  b: 1, # why\n  c: 2\n}\n"),
        example("a:\r\n    b: 1", "a.c.d", "2", "a:\r\n    b: 1\r\n    c:\r\n        d: 2"),
        example("a: |\n  x\n\n# b\n", "b", "1", "a: |\n  x\nb: 1\n\n# b\n"),
        example("---\na: 1\n...\n", "b", "2", "---\na: 1\nb: 2\n...\n"),
        example(
            "a:\n  b: 1 # one\n       # two\n\n# about d\nd: 3\n",
            "a.c",
            "2",
            "a:\n  b: 1 # one\n       # two\n  c: 2\n\n# about d\nd: 3\n"));
  }

  static Stream<Arguments> collections() {
    String list = "a: # top\n- -ub # batch\n- '1' # slow\n\n# chat\n- --jinja\nb: 2\n";
    return Stream.of(
        example(list, "a", "[-ub, 512, --jinja]", list.replace("'1'", "'512'")),
        example(list, "a", "[-ub, 1, -fa, --jinja]", list.replace("slow\n", "slow\n- -fa\n")),
        example(list, "a", "[--jinja]", "a: # top\n# batch\n# slow\n\n# chat\n- --jinja\nb: 2\n"),
        example(list, "a", "[]", "a: [] # top\n# batch\n# slow\n\n# chat\nb: 2\n"),
        example(list, "a", "-ub 2", "a: -ub 2 # top\n# batch\n# slow\n\n# chat\nb: 2\n"),
        example("a:\n  - \"y\"", "a", "[x, y]", "a:\n  - \"x\"\n  - \"y\""),
        example("a: -ub 1 # why\n", "a", "[-ub, 2]", "a: [-ub, 2] # why\n"),
        example("a: [w, 'x', y, z]\n", "a", "[x, y]", "a: ['x', y]\n"),
        example(
            "a: [\n  x, # one\n  y, # two\n]\n",
            "a",
            "[y, z]",
            "a: [\n  # one\n  y, # two\n  z,\n]\n"),
        example(
            "a:\n  X: 1 # one\n  Y: '2'\n",
            "a",
            "{Y: 2, Z: 3}",
            "a:\n  # one\n  Y: '2'\n  Z: 3\n"));
  }

  static Stream<Arguments> anchors() {
    String base = "a: &a\n  b: {c: 1, d: }\n  e_f: 2\n";
    return Stream.of(
        example("a: &x 1\n", "a", "2", "a: &x 2\n"),
        example("a: &x\n  - 1\n", "a", "2", "a: &x 2\n"),
        example("a: &x 1\nb: *x # why\n", "b", "2", "a: &x 1\nb: 2 # why\n"),
        example(base + "z: *a # why\n", "z.e-f", "3", base + "z: # why\n  <<: *a\n  e_f: 3\n"),
        example(base + "z: {y: *a}\n", "z.y.g", "3", base + "z: {y: {<<: *a, g: 3}}\n"),
        example(base + "z: {<<: *a}\n", "z.b.c", "3", base + "z: {<<: *a, b: {d: null, c: 3}}\n"),
        example(base + "z:\n  <<: *a\n", "z", "{e_f: 2}", base + "z:\n  e_f: 2\n"),
        example(
            "a: &a {b: 1}\nz: {<<: *a, b: 2}\n", "a.b", "3", "a: &a {b: 3}\nz: {<<: *a, b: 2}\n"));
  }

  @ParameterizedTest
  @MethodSource({"scalars", "missingKeys", "collections", "anchors"})
  void onlyTheSettingChanges(String before, List<String> path, Object value, String after) {
    assertThat(YamlRewrite.set(before, path, value)).isEqualTo(after);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "x: 0;a: &a;  b: 1;z: *a | 3",
        "x: 0;a: &a;  c: 1;z: {<<: *a} | 2",
        "a:;  b: &b 1;z: *b | 2",
        "a:;  b: [&b 1, 2];z: *b | 2"
      })
  void aValueThatOthersShareIsLeftToTheOwner(String lines, int line) {
    Mistake mistake =
        catchThrowableOfType(
            Mistake.class, () -> YamlRewrite.set(lines.replace(';', '\n'), List.of("a", "b"), "9"));
    assertThat(mistake.line()).isEqualTo(line);
    assertThat(mistake).hasMessageContaining("share it by an anchor");
    assertThat(mistake.in("f").suggestion()).endsWith("set a.b to 9 by hand.");
  }

  @Test
  void aKeyCannotBeSetWithinAList() {
    assertThatThrownBy(() -> YamlRewrite.set("x: 0\na: [1]\n", List.of("a", "b"), "2"))
        .isInstanceOfSatisfying(Mistake.class, mistake -> assertThat(mistake.line()).isEqualTo(2));
  }

  @ParameterizedTest
  @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true"})
  void aFileKeepsItsEncodingModeAndLink(Charset charset, boolean marked) throws IOException {
    String start = (marked ? "\uFEFF" : "") + "# café\r\n";
    Path real = Files.writeString(folder.resolve("real.yaml"), start + "a: long\r\n", charset);
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-rw----"));
    Path link = Files.createSymbolicLink(folder.resolve("link.yaml"), Path.of("real.yaml"));
    Path opened = Files.createLink(folder.resolve("opened"), real);

    YamlRewrite.rewrite(link, text -> YamlRewrite.set(text, List.of("a"), "2"));

    assertThat(real).hasBinaryContent((start + "a: 2\r\n").getBytes(charset));
    assertThat(Files.getPosixFilePermissions(real))
        .isEqualTo(PosixFilePermissions.fromString("rw-rw----"));
    assertThat(link).isSymbolicLink();
    assertThat(opened).as("the old file is never written to").content(charset).contains("long");
    assertThat(folder.toFile().list()).hasSize(3);
  }

  @Test
  void aFileThatCouldNotBeReadBackIsLeftAsItWas() throws IOException {
    Path file = Files.writeString(folder.resolve("c.yaml"), "a: 1\n");
    assertThatThrownBy(() -> YamlRewrite.rewrite(file, text -> text + "#".repeat(20_000)))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("c.yaml:2: the line is longer");
    assertThat(file).hasContent("a: 1\n");
    assertThat(folder.toFile().list()).hasSize(1);
  }

  @Test
  void aFileInAnotherEncodingIsRefused() throws IOException {
    Path file = Files.writeString(folder.resolve("c.yaml"), "a: café\n", ISO_8859_1);
    assertThatThrownBy(() -> YamlRewrite.rewrite(file, text -> text + "b: 1\n"))
        .hasMessageContaining("neither UTF-8 nor UTF-16");
  }
}
