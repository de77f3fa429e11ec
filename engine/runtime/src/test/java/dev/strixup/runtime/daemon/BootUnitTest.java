package dev.strixup.runtime.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.runtime.Home;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BootUnitTest {
  @Test
  void noUnitIsWrittenForALauncherThatIsNotThere(@TempDir Path folder) {
    Home home = Home.of(folder, Map.of("HOME", folder.toString(), "STRIXUP_HOME", folder + "/s"));

    assertThatThrownBy(new BootUnit(home)::install).hasMessageContaining("started at boot");
    assertThat(folder.resolve(".config")).doesNotExist();
  }

  @Test
  void pathsStayTextAndNoSecretIsKept(@TempDir Path folder) {
    Map<String, String> environment =
        Map.of(
            "STRIXUP_HOME",
            folder.toString(),
            "PATH",
            "/a \"b\"\n%h",
            "HF_TOKEN",
            "planted",
            "TEMPORAL_API_KEY",
            "planted");
    assertThat(new BootUnit(Home.of(Path.of("/opt/$x 100%"), environment)).text())
        .contains(
            "Environment=\"PATH=/a \\\"b\\\"\\n%%h\"\n",
            "\"/opt/$$x 100%%/bin/strixup\" engine start")
        .doesNotContain("planted");
  }
}
