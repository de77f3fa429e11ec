package dev.strixup.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizesTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0 B",
    "1023, 1023 B",
    "40960, 40 KiB",
    "2621440, 2.5 MiB",
    "144703488, 138 MiB",
    "1073741824, 1.0 GiB",
    "2199023255552, 2048.0 GiB"
  })
  void aSizeHasTheLargestUnitThatFits(long bytes, String words) {
    assertThat(Sizes.inWords(bytes)).isEqualTo(words);
  }
}
