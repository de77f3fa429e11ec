package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Problem;
import dev.strixup.testkit.Captures;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** The supervisor's own matcher is tested against the same table. */
class CapturedLogsTest {
  @ParameterizedTest
  @CsvFileSource(resources = "/captured-logs.csv")
  void aRealLogGivesItsCauseAndAHealthyOneNone(String capture, String cause) {
    assertThat(KnownErrorsTest.firstIn(Captures.read(capture)).map(Problem::problem).orElse("none"))
        .isEqualTo(cause);
  }
}
