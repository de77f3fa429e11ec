package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The symptoms on the troubleshooting page lead to their remedies. */
class KnownFailuresTest {
  @ParameterizedTest
  @CsvSource({
    "ibv_modify_qp failed with error Connection timed out, GID",
    "IBV_WC_RETRY_EXC_ERR(12), MTU",
    "Failed to open libibverbs.so[.1], rdma-core",
    "Driver irdma does not support the kernel ABI of 6, rdma-core",
    "ibv_reg_mr_iova2 failed with error Cannot allocate memory, short of free memory",
    "no ROCm-capable device is detected, render",
    "Memory access fault by GPU node-1, firmware",
    "Every node should have a unique IP address, every node has joined",
    "Gloo connectFullMesh failed, firewall",
    "Version mismatch: The cluster was started with:, one image",
    "ncclSystemError, NCCL_DEBUG"
  })
  void aReportedSymptomHasARemedy(String symptom, String remedy) {
    assertThat(KnownErrorsTest.firstIn(symptom).orElseThrow().remedy()).contains(remedy);
  }
}
