package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrashesTest {
  @TempDir Path folder;

  @Test
  void aCallUnderWhichThreeWorkersCrashedIsNotTriedAgain() {
    assertThat(after("138").tooMany("1", 2)).isEmpty();
    assertThat(after("1").tooMany("1", 3)).isEmpty();
    Crashes third = after("138");

    assertThat(third.tooMany("1", 4).orElseThrow().problem()).contains("crashed 3 times");
    assertThat(third.tooMany("2", 2)).isEmpty();
    assertThat(third.tooMany("3", 1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"137", "143", ""})
  void aWorkerThatWasEndedFromOutsideCountsAgainstNoCall(String status) {
    for (int attempt = 2; attempt < 9; attempt++) {
      assertThat(after(status).tooMany("1", attempt)).isEmpty();
    }
  }

  private Crashes after(String exitStatus) {
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.toString()));
    PrivateFiles.write(Path.of(home.log("worker-console") + ".status"), exitStatus + "\n");
    return new Crashes(home);
  }
}
