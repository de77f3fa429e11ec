package dev.strixup.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.strixup.api.InvalidSetting;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariablesTest {
  @ParameterizedTest
  @CsvSource({
    "PASSWORD, hunter2",
    "db_passwd, hunter2",
    "PGPASSWORD, hunter2",
    "WANDB_API_KEY, hunter2",
    "OPENAI_APIKEY, hunter2",
    "AWS_SECRET_ACCESS_KEY, hunter2",
    "CLIENT_SECRET, hunter2",
    "GITHUB_TOKEN, 1234567890",
    "HTTPS_PROXY, http://me:hunter2@proxy.invalid:3128",
    "CACHE_URL, redis://:hunter2@cache.invalid",
    "OTEL_EXPORTER_OTLP_HEADERS, Authorization=Bearer%20hunter2",
    "HEADERS, Authorization: basic hunter2",
    "UPSTREAM_AUTH, Bearer hunter2",
    "HF_TOKEN, hunter2",
    "VLLM_API_KEY, hunter2"
  })
  void aSecretIsRefusedByItsNameAndItsValueIsNotRepeated(String name, String value) {
    InvalidSetting refusal =
        assertThrows(InvalidSetting.class, () -> Variables.refuseSecrets(Map.of(name, value)));

    assertThat(refusal.key() + refusal.getMessage() + refusal.suggestion())
        .contains(name, "secret")
        .doesNotContain(value, "hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "NCCL_DEBUG, INFO",
    "TOKENIZERS_PARALLELISM, false",
    "MAX_TOKENS, 123456789",
    "HF_HUB_DISABLE_IMPLICIT_TOKEN, 1",
    "USE_API_KEY, True",
    "EOS_TOKEN, -1",
    "CLIENT_SECRET, /run/secrets/client",
    "API_KEY, ''",
    "HF_TOKEN_PATH, token.txt",
    "HTTPS_PROXY, http://proxy.invalid:3128",
    "REPOSITORY, ssh://git@host.invalid:22/a",
    "INDEX, http://host.invalid:8080/a@b",
    "RUN_NAME, a basic test"
  })
  void aHarmlessValueIsKept(String name, String value) {
    Variables.refuseSecrets(Map.of(name, value));
    assertThat(Variables.checked(Map.of(name, value))).isEqualTo(Map.of(name, value));
  }
}
