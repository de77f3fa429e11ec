package dev.strixup.runtime.trust;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Table;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.nodes.Tables;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @RegisterExtension final FakeCluster nodes = new FakeCluster(1);
  private final Secrets secrets = nodes.plan(FakeStep.satisfied("a.step")).access().secrets();

  @AfterEach
  void forget() {
    secrets.forget();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "ab", "x$.", "1234", "pässe", FakeCluster.NAME})
  void aShortSecretIsBlankedWhereverItIsACredential(String secret) {
    secrets.add(secret);

    for (String line :
        List.of(
            "Authorization: Bearer #",
            "serve --api-key # --verbose",
            "HF_TOKEN=#",
            "{'api_key': ['#']}",
            "{\"password\":\"#\"}",
            "http://me:#@proxy.invalid")) {
      assertThat(secrets.redact(line.replace("#", secret)))
          .isEqualTo(line.replace("#", "[secret]"));
    }
  }

  @Test
  void aShortSecretIsBlankedAsAWordOfItsOwn() {
    secrets.add("k3y");

    assertThat(secrets.redact("k3y\nrefused 'k3y', and then k3y."))
        .isEqualTo("[secret]\nrefused '[secret]', and then [secret].");
  }

  @ParameterizedTest
  @CsvSource({
    "1, node1 serves on 1 of 2 nodes at 192.168.100.1",
    "a, strixup made a change",
    "168, http://192.168.100.1:8000/v1",
    "8000, http://127.0.0.1:8000/v1",
    "amd, amdgpu is in /usr/lib/amd/firmware on halo-amd",
    "attic, attic is serving",
    "node1, node1: The API answers"
  })
  void aShortSecretGarblesNothingThatHasItsTextByChance(String secret, String text) {
    secrets.add(secret);

    assertThat(secrets.redact(text)).isEqualTo(text);
  }

  @Test
  void aNumberInATableStaysANumber() {
    secrets.add("512");
    Table table = Table.of("t", "T", Table.text("said", "Said"), Table.number("mib", "MiB"));

    assertThat(Tables.stored(table.row("512", "512"), secrets::redact).rows())
        .containsExactly(List.of("[secret]", "512"));
  }
}
