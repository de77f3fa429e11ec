package dev.strixup.toolkit.firewall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.testkit.FakeFirewalls;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class HostFirewallTest {
  private static final String LIST = "/var/lib/added";
  private static final String SAVED = "/etc/firewalld/zones/public.xml";
  private static final String LIVE = "live public";
  private static final String PORT = "\"8000/tcp\"";
  private static final String UFW = "/etc/ufw/user.rules";
  private static final String UFW_PORT = "### tuple ### %s tcp 8000 0.0.0.0/0 any 0.0.0.0/0 in\n";

  record Wanted(List<Opening> openings) {}

  private static final class Open implements Step<Wanted> {
    @Override
    public StepSpec<Wanted> spec() {
      return StepSpec.of("test.open", Wanted.class).build();
    }

    @Override
    public Finding inspect(Inspection<Wanted> inspection) {
      List<Change> changes = changes(inspection.node(), inspection.settings().openings());
      return changes.isEmpty() ? Finding.satisfied() : Finding.drift(changes);
    }

    @Override
    public Removal removal(Inspection<Wanted> inspection, Removal.Depth depth) {
      return Removal.of(changes(inspection.node(), List.of()));
    }

    private static List<Change> changes(Node node, List<Opening> wanted) {
      return HostFirewall.on(node, new HostFirewall.Owner("test", NodeFiles.ROOT, LIST)).stream()
          .flatMap(firewall -> firewall.changes(wanted).stream())
          .toList();
    }
  }

  private final Scenario<Wanted> scenario = opening(Opening.port(8000));
  private final FakeNode node = scenario.node(0);

  @TestFactory
  Stream<DynamicTest> bothFirewallsAtOnceKeepTheContract() {
    return StepContract.of(
        () ->
            opening(Opening.source("10.0.0.2"), Opening.source("10.0.0.3"))
                .eachNode(FakeFirewalls::firewalld)
                .eachNode(FakeFirewalls::ufw));
  }

  @Test
  void aPortThatTheUserSavedWithoutAReloadStaysSavedOnly() {
    FakeFirewalls.firewalld(node.file(SAVED, PORT));
    scenario.converge();
    assertThat(node.state()).containsEntry(LIVE, PORT);

    scenario.remove(Removal.Depth.STOP);
    assertThat(layers()).containsExactly(PORT, "");
  }

  @Test
  void aPortThatTheUserOpenedForNowStaysLiveOnly() {
    FakeFirewalls.firewalld(node);
    node.state().put(LIVE, PORT);
    scenario.converge();
    scenario.remove(Removal.Depth.STOP);

    assertThat(layers()).containsExactly("", PORT);
  }

  @Test
  void afterABootTheLivePortIsTheUsersIfTheUserSavedIt() {
    FakeFirewalls.firewalld(node.file(SAVED, PORT));
    scenario.converge();
    node.reboot();
    scenario.remove(Removal.Depth.STOP);

    assertThat(layers()).containsExactly(PORT, PORT);
    assertThat(node.files()).doesNotContainKey(LIST);
  }

  @Test
  void afterABootTheLivePortIsOursIfWeSavedIt() {
    FakeFirewalls.firewalld(node);
    node.state().put(LIVE, PORT);
    scenario.converge();
    node.reboot();
    scenario.remove(Removal.Depth.STOP);

    assertThat(layers()).containsExactly("", "");
  }

  @Test
  void theListOfTheFirstReleaseNeedsNoChangeAndIsStillTakenBack() {
    FakeFirewalls.firewalld(node.file(SAVED, PORT).file(LIST, "public 8000/tcp\n"));
    node.state().put(LIVE, PORT);
    scenario.converge();
    assertThat(scenario.applied()).isEmpty();

    scenario.remove(Removal.Depth.STOP);
    assertThat(layers()).containsExactly("", "");
  }

  @Test
  void aFirewalldThatWasStoppedSinceLosesTheSavedPortOnlyWhenItIsNoLongerWanted() {
    FakeFirewalls.firewalld(node);
    scenario.converge();
    node.state().put("unit firewalld.service", "inactive");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);

    scenario.remove(Removal.Depth.STOP);
    assertThat(node.files()).containsEntry(SAVED, "").doesNotContainKey(LIST);
  }

  @Test
  void ufwLosesOnlyTheRulesWithTheOwnersComment() {
    FakeFirewalls.ufw(node);
    String users = UFW_PORT.formatted("allow").replace("8000", "22");
    node.file(UFW, users);
    scenario.converge();
    assertThat(scenario.applied()).containsExactly("Allow 8000/tcp in ufw");

    node.file("/etc/ufw/ufw.conf", "ENABLED=no\n");
    scenario.remove(Removal.Depth.STOP);
    assertThat(node.files()).containsEntry(UFW, users);
  }

  @Test
  void theUsersOwnUfwRuleIsNeverOverwritten() {
    FakeFirewalls.ufw(node);
    node.file(UFW, UFW_PORT.formatted("limit"));
    assertThat(scenario.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    scenario.remove(Removal.Depth.PURGE);

    node.file(UFW, UFW_PORT.formatted("deny"));
    assertThat(scenario.converge().get(0)).asString().contains("blocks 8000/tcp");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void aUfwThatIsSwitchedOffGetsNoRule() {
    FakeFirewalls.ufw(node);
    node.file("/etc/ufw/ufw.conf", "ENABLED=no\n");

    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
  }

  static Scenario<Wanted> opening(Opening... openings) {
    return Scenario.of(new Open(), new Wanted(List.of(openings)), 1).eachNode(FakeFirewalls::none);
  }

  private List<String> layers() {
    return List.of(node.files().getOrDefault(SAVED, ""), node.state().getOrDefault(LIVE, ""));
  }
}
