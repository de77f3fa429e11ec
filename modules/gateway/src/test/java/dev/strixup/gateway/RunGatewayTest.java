package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Removal;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class RunGatewayTest {
  private static final String PROGRAM = Services.SCHEDULER.folder() + "/scheduler.py";
  private static final String UNIT = ".config/systemd/user/strixup-scheduler.service";

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> FakeHead.fresh(new RunGateway(), Choices.DEFAULTS));
  }

  @Test
  void noSettingRestartsAService() {
    assertThat(FakeHead.edited(new RunGateway(), Choices.DEFAULTS, Choices.EXPOSED).inspect(0))
        .isEqualTo(Finding.satisfied());
  }

  @Test
  void aNewSchedulerLeavesNginxRunning() {
    Scenario<GatewaySettings> scenario = ofAnEarlierRelease();
    scenario.converge();

    assertThat(scenario.applied()).containsExactly("Update and restart strixup-scheduler");
  }

  @Test
  void aRepairStartsTheProgramsThatWereApplied() {
    Scenario<GatewaySettings> scenario = ofAnEarlierRelease().repairing();
    scenario.node(0).state().clear();

    assertThat(((Finding.Satisfied) scenario.converge().get(0)).warnings()).hasSize(1);
    assertThat(scenario.applied())
        .containsExactly("Start strixup-scheduler", "Start strixup-gateway");
    assertThat(scenario.node(0).files()).containsEntry(PROGRAM, "earlier");
  }

  @Test
  void aRepairPutsNoGatewayOnAClusterThatNeverHadOne() {
    for (GatewayStep step :
        List.of(new InstallNginx(), new ApplySettings(), new OpenPort(), new AdmitClients())) {
      assertThat(FakeHead.fresh(step, Choices.EXPOSED).repairing().inspect(0))
          .isEqualTo(Finding.satisfied());
    }
    assertThat(FakeHead.fresh(new RunGateway(), Choices.EXPOSED).repairing().inspect(0))
        .isEqualTo(Finding.satisfied().warning(Services.NGINX.notApplied()));
  }

  @Test
  void downStopsBothServicesAndOnlyAPurgeDeletesTheirFiles() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new RunGateway(), Choices.EXPOSED);
    FakeNode head = scenario.node(0);
    Map<String, String> files = Map.copyOf(head.files());

    scenario.remove(Removal.Depth.STOP);
    assertThat(head.state()).isEmpty();
    assertThat(head.files()).isEqualTo(files);

    assertThat(scenario.remove(Removal.Depth.PURGE)).isEmpty();
    assertThat(head.files()).containsOnlyKeys(scenario.node(1).files().keySet());
  }

  private static Scenario<GatewaySettings> ofAnEarlierRelease() {
    Scenario<GatewaySettings> scenario = FakeHead.applied(new RunGateway(), Choices.DEFAULTS);
    scenario.node(0).file(PROGRAM, "earlier").file(UNIT, "ExecStartPre=/bin/ln -sfn earlier");
    return scenario;
  }
}
