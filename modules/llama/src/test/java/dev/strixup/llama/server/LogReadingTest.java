package dev.strixup.llama.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Problem;
import dev.strixup.testkit.LocalNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lines in the form of llama.cpp's log, for a checkout that has no captures. */
class LogReadingTest {
  private static final String LOAD =
      """
      0.01.000.001 I load_tensors: offloaded 9/9 layers to GPU
      0.01.000.002 I load_tensors:      CPU model buffer size =    10.00 MiB
      0.01.000.003 I load_tensors: RPC0[192.0.2.2:500] model buffer size =    20.50 MiB
      0.01.000.004 I load_tensors: RPC0[192.0.2.2:5000] model buffer size =   300.25 MiB
      """;

  @Test
  void workersAreToldApartByTheirAddresses() {
    Placement logged = Placement.of(LOAD);

    assertThat(logged.onWorker("192.0.2.2:500")).isEqualTo(20.5);
    assertThat(logged.onWorker("192.0.2.2:5000")).isEqualTo(300.25);
    assertThat(logged.onHead(false)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "error: invalid argument: --example, refuses an option",
    "rpc.cpp:1: Failed to connect to 192.0.2.2:500, cannot reach a worker",
    "E error loading model: illegal split file idx: 3, is not its first part",
    "rpc.cpp:1: Remote RPC server crashed, none",
    "I srv main: listening on http://192.0.2.1:80, none"
  })
  void aKnownLineGivesItsCauseAndAnyOtherNone(String line, String problem) {
    assertThat(
            LlamaService.knownErrors()
                .firstIn(new LocalNode(Path.of(".")), LOAD + line)
                .map(Problem::problem)
                .orElse("none"))
        .contains(problem);
  }
}
