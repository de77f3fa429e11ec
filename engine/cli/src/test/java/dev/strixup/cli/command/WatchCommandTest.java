package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "--every=10, like 20s",
    "--every=1s, from 10s",
    "--every=999999d, to 7d",
    "--every=-5m, like 20s",
    "--mend, needs --every",
    "--heartbeat=https://a.invalid, needs --every",
    "--every=1h --heartbeat=chat, The heartbeat is not an http",
    "--off --every=1h, no other option",
    "--every=1h --webhook=chat, not an http or https URL"
  })
  void badOptionsAreRefusedBeforeAnythingStarts(String options, String said) throws IOException {
    Commands strixup = new Commands(folder);
    List<Object> words = new ArrayList<>(List.of("watch", strixup.file("nodes: [a.invalid]\n")));
    words.addAll(List.of(options.split(" ")));

    var refusal = strixup.run(words.toArray());

    assertThat(refusal.exitCode()).isEqualTo(2);
    assertThat(refusal.err()).contains(said);
  }
}
