package dev.strixup.ray;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class FindOpenRayTest {
  private static final String LISTENERS =
      """
      LISTEN 0 128    0.0.0.0:22   0.0.0.0:* users:(("sshd",pid=1,fd=6))
      LISTEN 0 4096         *:6379       *:* users:(("gcs_server",pid=2,fd=9))
      LISTEN 0 4096 127.0.0.1:4000 0.0.0.0:* users:(("gcs_server",pid=2,fd=10))
      LISTEN 0 4096         *:4001       *:* users:(("raylet",pid=3,fd=9))
      """;

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> withoutTokenIn("/proc/2/environ\n"));
  }

  @Test
  void onlyPortsOfARayWithoutATokenThatReachBeyondLoopbackAreNamed() {
    assertThat(warnings("/proc/2/environ\n"))
        .extracting(Problem::evidence)
        .containsExactly("gcs_server on *:6379");
    assertThat(warnings("")).isEmpty();
  }

  private static List<Problem> warnings(String environments) {
    return ((Finding.Satisfied) withoutTokenIn(environments).inspect(0)).warnings();
  }

  private static Scenario<RaySettings> withoutTokenIn(String environments) {
    return Scenario.of(new FindOpenRay(), new RaySettings(6379, Map.of()), 1)
        .eachNode(
            node ->
                node.on("ss", command -> Program.prints(LISTENERS))
                    .on("grep", command -> Program.prints(environments)));
  }
}
