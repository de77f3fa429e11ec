package dev.strixup.runtime.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseVersionTest {
  private static final String CURRENT = "temporal version 1.7.0 (Server 1.31.0, UI 2.49.1)";
  private static final String OLDER = "temporal version 1.4.1 (Server 1.28.0, UI 2.39.0)";

  @TempDir Path folder;
  private Home home;

  @BeforeEach
  void createDatabase() {
    home = Home.of(folder, Map.of("STRIXUP_HOME", folder.toString()));
    PrivateFiles.write(home.engine(ServerRecord.DATABASE), "runs");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"temporal version 0.0.0-DEV (Server 1.31.2, UI 2)", "a version that is not known"})
  void anotherBuildOfTheSameReleaseOrAnUnknownOneMayHaveMadeTheDatabase(String createdBy) {
    assertThat(require(CURRENT, createdBy)).isEqualTo(createdBy);
  }

  @Test
  void aDatabaseOfAnotherReleaseIsRefusedWithTheProgramThatOpenedIt() {
    var problem =
        catchThrowableOfType(CannotContinue.class, () -> require(CURRENT, OLDER)).problems().get(0);

    assertThat(problem.evidence()).contains(OLDER, CURRENT, "/opt/temporal");
    assertThat(problem.remedy()).contains("STRIXUP_TEMPORAL", "Server 1.28");
  }

  @Test
  void onceTheDatabaseIsMovedAwayAnyReleaseMakesANewOne() {
    PrivateFiles.delete(home.engine(ServerRecord.DATABASE));
    assertThat(require(CURRENT, OLDER)).isEqualTo(CURRENT);
  }

  @Test
  void aProgramThatIsNotTemporalIsRefused() {
    assertThatThrownBy(() -> require("GNU bash", CURRENT))
        .hasMessageContaining("does not report the version");
  }

  private String require(String version, String createdBy) {
    Path program = folder.resolve("temporal");
    PrivateFiles.write(program, "#!/bin/sh\necho '" + version + "'\n");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    return DatabaseVersion.require(
        home,
        program.toString(),
        Optional.of(new ServerRecord(1, 2, 0, "/opt/temporal", createdBy)));
  }
}
