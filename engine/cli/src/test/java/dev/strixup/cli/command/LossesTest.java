package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.state.ClusterRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The record survives the loss of any one computer or node. */
class LossesTest extends OnFakeNodes {

  @BeforeEach
  void serveAnEdit() {
    desk.apply("");
    desk.apply("model: large");
  }

  @Test
  void withoutItsStateFolderAComputerGoesOnWhereItWas() {
    desk.loseStateFolder();

    desk.ok("rollback --yes");

    assertServing(USUAL);
    assertThat(desk.history()).containsExactly("1 apply done", "2 apply done", "3 rollback done");
  }

  @Test
  void withoutTheHeadTheOtherNodeAnswersAndANewHeadGetsTheRecord() {
    head.unplug();
    assertThat(laptop.history()).containsExactly("1 apply done", "2 apply done");

    laptop.listing("node3", "node2").apply("model: large");

    assertThat(spare.text(FakeApp.SERVICE)).hasValue("large plain v1");
    assertThat(record(spare))
        .isEqualTo(record(worker))
        .returns(record(head).id(), ClusterRecord::id);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"id\":\"cut of", "{}", "null"})
  void aDamagedCopyIsPassedOverAndTheNextApplyReplacesIt(String damaged) {
    PrivateFiles.write(head.recordFile(), damaged);

    assertThat(laptop.history()).containsExactly("1 apply done", "2 apply done");
    assertThat(laptop.apply("model: large").at("/changes")).isEqualTo("0");

    assertThat(record(head)).isEqualTo(record(worker));
    assertThat(record(head).states().rollbackTarget()).isPresent();
  }

  @Test
  void aNodeWithAnOlderCopyIsOutvoted() {
    String older = PrivateFiles.read(head.recordFile()).orElseThrow();
    desk.apply("model: huge");
    PrivateFiles.write(head.recordFile(), older);

    laptop.ok("rollback --yes");

    assertServing("large plain v1");
    assertThat(record(head)).isEqualTo(record(worker));
  }
}
