package dev.strixup.runtime.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SourceTextTest {
  static Stream<Arguments> badBytes() {
    return Stream.of(
        Arguments.of("a: 1\r\nb: 2\r\né: 3\r\nc: 4\r\n".getBytes(ISO_8859_1), 3),
        Arguments.of(("# filler\n".repeat(2000) + "name: café").getBytes(ISO_8859_1), 2001),
        Arguments.of(Arrays.copyOf("a: 1\nb: 2".getBytes(UTF_16), 19), 2),
        Arguments.of("a: 1\n".getBytes(UTF_16LE), 1),
        Arguments.of("a: 1\n".getBytes(UTF_16BE), 1),
        Arguments.of("\uFEFFa: 1\n".getBytes(Charset.forName("UTF-32LE")), 1));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("badBytes")
  void badBytesAreRefusedWithTheirLine(byte[] bytes, int line, @TempDir Path folder)
      throws IOException {
    Path file = Files.write(folder.resolve("cluster.yaml"), bytes);

    Mistake mistake = catchThrowableOfType(Mistake.class, () -> SourceText.read(file));

    assertThat(mistake).hasMessageContaining("neither UTF-8 nor UTF-16 with a byte order mark");
    assertThat(mistake.line()).isEqualTo(line);
  }
}
