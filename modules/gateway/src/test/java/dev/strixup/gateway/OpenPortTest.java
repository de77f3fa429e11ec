package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Removal;
import dev.strixup.testkit.FakeFirewalls;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class OpenPortTest {
  private static final String SAVED = "/etc/firewalld/zones/public.xml";

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> exposed(FakeFirewalls::firewalld));
  }

  @Test
  void downClosesThePortInEitherFirewall() {
    Scenario<GatewaySettings> scenario =
        exposed(FakeFirewalls::firewalld).eachNode(FakeFirewalls::ufw);
    scenario.converge();
    scenario.remove(Removal.Depth.STOP);

    assertThat(scenario.applied())
        .containsExactly(
            "Open 8000/tcp in the zone public",
            "Allow 8000/tcp in ufw",
            "Close 8000/tcp in the zone public",
            "Stop allowing 8000/tcp in ufw");
  }

  @Test
  void anApiOnLoopbackOpensNothing() {
    Scenario<GatewaySettings> scenario =
        Scenario.of(new OpenPort(), Choices.DEFAULTS, 2).eachNode(FakeFirewalls::firewalld);

    assertThat(scenario.inspect(0)).isEqualTo(Finding.satisfied());
  }

  @Test
  void aPortThatTheUserSavedSurvivesDown() {
    Scenario<GatewaySettings> scenario = exposed(FakeFirewalls::firewalld);
    scenario.node(0).file(SAVED, "\"8000/tcp\"");
    scenario.converge();
    scenario.remove(Removal.Depth.PURGE);

    assertThat(scenario.node(0).files()).containsEntry(SAVED, "\"8000/tcp\"");
  }

  @Test
  void rulesThatCannotBeDrivenAndShutEveryClientOutPark() {
    assertThat(behind("-A INPUT -p tcp -m tcp --dport 22 -j ACCEPT"))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("sudo iptables -I INPUT -p tcp --dport 8000 -j ACCEPT", "waive: [firewall]");
  }

  @Test
  void rulesThatLetSomeInWarnUnlessTheyNameThePort() {
    assertThat(((Finding.Satisfied) behind("-A INPUT -i tailscale0 -j ACCEPT")).warnings())
        .hasSize(1);
    assertThat(behind("-A INPUT -i tailscale0 -p tcp -m tcp --dport 8000 -j ACCEPT"))
        .isEqualTo(Finding.satisfied());
  }

  private static Finding behind(String rule) {
    Scenario<GatewaySettings> scenario = exposed(FakeFirewalls::none);
    String saved = "*filter\n:INPUT DROP [0:0]\n" + rule + "\nCOMMIT\n";
    scenario.node(0).on("iptables-save", command -> Program.prints(saved));
    return scenario.inspect(0);
  }

  private static Scenario<GatewaySettings> exposed(Consumer<FakeNode> firewall) {
    return Scenario.of(new OpenPort(), Choices.EXPOSED, 2).eachNode(firewall);
  }
}
