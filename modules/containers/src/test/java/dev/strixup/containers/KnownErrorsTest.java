package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Problem;
import dev.strixup.testkit.LocalNode;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KnownErrorsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Free memory on device (3/124 GiB) on startup is less than desired GPU memory utilization | vllm.memory-utilization
          12 GiB KV cache is needed, which is larger than the available KV cache memory (2 GiB) | vllm.context
          ValueError: No available memory for the cache blocks. | smaller
          Total number of attention heads (9) must be divisible by tensor parallel size (2). | pipeline-parallel
          ValueError: Cannot provide a placement group of placement_group_specs | Ray jobs
          NCCL WARN Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory | memlock
          NCCL INFO NET/IB : No device found. | network.transport
          NCCL WARN NET/IB : Got completion from peer 192.168.100.2 with status=12 | MTU
          HIP error: invalid kernel file | gfx1151
          Pass `trust_remote_code=True` to run it | vllm.trust-remote-code
          NCCL WARN Bootstrap : no socket interface found | NCCL_SOCKET_IFNAME
          HarmonyError: error downloading or loading vocab file | fetches it
          [aiter] failed jit build [module_example] | TRITON_ATTN
          """)
  void aKnownPhraseGivesItsRemedy(String line, String remedy) {
    Problem problem = firstIn("INFO starting\n" + line + "\nexiting").orElseThrow();
    assertThat(problem.remedy()).contains(remedy);
    assertThat(problem.evidence()).isEqualTo(line);
  }

  @Test
  void theCauseWinsOverItsConsequence() {
    String log = "NCCL error: unhandled system error\nibv_modify_qp failed with error 110";
    assertThat(firstIn(log).orElseThrow().remedy()).contains("GID");
  }

  @ParameterizedTest
  @CsvSource({
    "waiting for baton release at /root/.aiter/build/pa/lock, finish build /root/.aiter/build/pa",
    "Waiting for creating a placement group of specs, world_size=2 rank=0 local_rank=0"
  })
  void aWaitIsACauseOnlyWhileItLasts(String wait, String end) {
    assertThat(firstIn(wait + "\nanother line")).isPresent();
    assertThat(firstIn(wait + "\n" + end)).isEmpty();
    assertThat(firstIn(wait + "\n" + end + "\n" + wait)).isPresent();
  }

  @Test
  void aPhraseCountsHoweverLongItsLine() {
    String line = "x".repeat(5000) + " pass `trust_remote_code=True` " + "y".repeat(5000);

    assertThat(firstIn(line).orElseThrow().evidence())
        .contains("trust_remote_code")
        .hasSizeLessThanOrEqualTo(1000);
  }

  @Test
  void anUnknownCauseIsNotGuessed() {
    assertThat(
            KnownErrors.shared()
                .explain(new LocalNode(Path.of(".")), "It ended", "KeyError: 7", "See the log."))
        .isEqualTo(new Problem("It ended", "KeyError: 7", "The cause is not known. See the log."));
  }

  @Test
  void harmlessPhrasesAreNoCause() {
    String log =
        """
        tensor_parallel_size=2 is bigger than a reserved number of GPUs (1 GPUs) in a node
        NCCL INFO NET/Plugin: Could not find: librccl-net.so
        with config: model='m', trust_remote_code=True, dtype=torch.bfloat16
        GPU Direct RDMA not available
        NCCL INFO NET/IB : Using [0]irdma0:1/RoCE
        """;
    assertThat(firstIn(log)).isEmpty();
  }

  static Optional<Problem> firstIn(String log) {
    return KnownErrors.shared().firstIn(new LocalNode(Path.of(".")), log);
  }
}
