package dev.strixup.workflows.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.workflows.bench.StoredAnswers.Success;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredAnswersTest {
  @ParameterizedTest
  @CsvSource({
    "ALWAYS, NEVER, 1",
    "ALWAYS, SOMETIMES, 0",
    "SOMETIMES, NEVER, 0",
    "NEVER, NEVER, 0",
    "NEVER, ALWAYS, 0"
  })
  void onlyAFallFromAlwaysToNeverIsAFault(Success before, Success after, int faults) {
    StoredAnswers then = answers("call a tool", before);
    StoredAnswers now = answers("call a tool", after);

    assertThat(now.faultsNotIn(then)).hasSize(faults);
    assertThat(now.heldTo(then.abilities()).faults()).isEqualTo(now.faultsNotIn(then));
    assertThat(now.heldTo(then.abilities()).faultsNotIn(then)).hasSize(faults);
  }

  @Test
  void aRecallIsComparedOnlyWithOneOfTheSameLength() {
    assertThat(
            answers("recall from 8192", Success.NEVER)
                .faultsNotIn(answers("recall from 512", Success.ALWAYS)))
        .isEmpty();
  }

  @Test
  void aChangeIsNotBlamedForWhatWasUnreliableJustBeforeIt() {
    StoredAnswers after =
        answers("call a tool", Success.NEVER).heldTo(Map.of("call a tool", Success.ALWAYS));

    assertThat(after.faults()).hasSize(1);
    assertThat(after.faultsNotIn(answers("call a tool", Success.SOMETIMES))).isEmpty();
  }

  private static StoredAnswers answers(String ability, Success success) {
    return new StoredAnswers(Map.of(), List.of(), Map.of(ability, success));
  }
}
