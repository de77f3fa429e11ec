package dev.strixup.network.fabric;

import static dev.strixup.network.Clusters.DEFAULTS;
import static dev.strixup.network.Clusters.assertParks;
import static dev.strixup.network.Clusters.cause;
import static dev.strixup.network.Clusters.facts;
import static dev.strixup.network.FakeNetworkManager.PASSING;
import static dev.strixup.network.FakeNetworkManager.SAVED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Removal;
import dev.strixup.network.Clusters;
import dev.strixup.network.FakeHost;
import dev.strixup.network.FakeNetworkManager;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ConfigureFabricTest {
  private static final String ACTIVATE = "Activate the profile strixup-fabric on enp1";

  @Test
  void savingAndActivatingTheProfileMayInterruptAServer() {
    Finding finding = cluster(DEFAULTS, 2, ConfigureFabricTest::card).inspect(0);

    assertThat(((Finding.Drift) finding).changes())
        .extracting(Change::kind)
        .containsExactly(Change.Kind.INTERRUPTING, Change.Kind.INTERRUPTING);
  }

  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> cluster(DEFAULTS, 2, ConfigureFabricTest::card));
  }

  @Test
  void twoNodesGetTheGuidesAddressesUnderTheirOwnInterfaceNames() {
    Scenario<NetworkSettings> scenario =
        cluster(
            DEFAULTS,
            2,
            host -> host.roce("enp" + host.node().index(), "rocep" + host.node().index(), true));

    assertThat(facts(scenario.converge().get(1)))
        .containsEntry(NetworkFacts.ADDRESS, "192.168.100.2")
        .containsEntry(NetworkFacts.INTERFACE, "enp1")
        .containsEntry(NetworkFacts.RDMA_DEVICE, "rocep1")
        .containsEntry(NetworkFacts.TRANSPORT, "roce");
    assertThat(profile(scenario.node(0)))
        .contains(
            "interface-name:enp0",
            "addresses:192.168.100.1/30",
            "mtu:9000",
            "zone:trusted",
            "never-default:yes");
  }

  @Test
  void sixtyFourNodesShareOneSubnet() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 64, ConfigureFabricTest::card);

    assertThat(cause(scenario.inspect(63)).problem()).contains("192.168.100.64/24");
  }

  @Test
  void infiniBandGetsAProfileOfItsOwnType() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, host -> host.infiniBand("ib0", true));
    scenario.converge();

    assertThat(profile(scenario.node(0)))
        .contains("type:infiniband", "infiniband.mtu:2044", "transport-mode:datagram");
  }

  @Test
  void anMtuOrAZoneChangedByHandIsNamedOnItsNodeAndOnlyReactivated() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 3, ConfigureFabricTest::card);
    scenario.converge();
    int before = scenario.applied().size();
    scenario.node(1).file(FakeHost.NET + "enp1/mtu", "1500");
    scenario.node(2).state().put("zone enp1", "public");

    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Satisfied.class);
    assertThat(cause(scenario.inspect(1)).problem()).isEqualTo("enp1 has MTU 1500 instead of 9000");
    assertThat(cause(scenario.inspect(2)).problem())
        .isEqualTo("enp1 is in the firewall zone public instead of trusted");
    assertThat(((Finding.Drift) scenario.inspect(1)).facts())
        .containsKey(NetworkFacts.ADDRESS)
        .doesNotContainKey(NetworkFacts.MTU);
    scenario.converge();
    assertThat(scenario.applied().stream().skip(before)).containsExactly(ACTIVATE, ACTIVATE);
  }

  @Test
  void aLastingProfileOfTheUsersOwnIsLeftAlone() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, host -> byHand(host, SAVED));

    assertThat(facts(scenario.converge().get(0)))
        .containsEntry(NetworkFacts.ADDRESS, "172.16.0.10");
    scenario.remove(Removal.Depth.PURGE);
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void anAddressThatARebootWouldLoseIsNamedThenAdopted() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, host -> byHand(host, PASSING));

    assertThat(cause(scenario.inspect(0)).problem()).contains("no saved settings", "reboot");
    scenario.converge();
    assertThat(profile(scenario.node(1))).contains("addresses:172.16.0.11/24");
  }

  @Test
  void aSubnetInTheFileRenumbersWithAWarning() {
    Scenario<NetworkSettings> scenario =
        cluster(Clusters.subnet("10.9.0.0/29"), 2, host -> byHand(host, SAVED));

    assertThat(((Finding.Drift) scenario.inspect(0)).warnings())
        .singleElement()
        .asString()
        .contains("lose its address 172.16.0.10/24");
    assertThat(facts(scenario.converge().get(1))).containsEntry(NetworkFacts.ADDRESS, "10.9.0.2");
  }

  @Test
  void aSubnetThatOverlapsARouteIsRefusedBeforeAnyChange() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, ConfigureFabricTest::card);
    scenario.node(0).state().put("route vpn", "192.168.0.0/16 dev tailscale0 table 52");
    scenario.node(1).state().put("route vpn", "128.0.0.0/1 via 10.8.0.1 dev tun0");

    assertParks(scenario.inspect(0))
        .contains("192.168.100.0/30 overlaps", "192.168.0.0/16 dev tailscale0");
    assertThat(scenario.inspect(1)).isInstanceOf(Finding.Drift.class);
  }

  @Test
  void theOnlyLinkIsUsedAsItIs() {
    Scenario<NetworkSettings> scenario = cluster(Clusters.subnet("10.9.0.0/29"), 2, host -> {});

    Finding found = scenario.converge().get(1);
    assertThat(facts(found))
        .containsEntry(NetworkFacts.ADDRESS, "10.0.0.2")
        .containsEntry(NetworkFacts.SHARED, "true")
        .containsEntry(NetworkFacts.MTU, "1500");
    assertThat(((Finding.Satisfied) found).warnings())
        .singleElement()
        .asString()
        .contains("not applied");
    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void nodesThatDisagreeAreListedAndNoneIsChanged() {
    Scenario<NetworkSettings> oneCard =
        cluster(DEFAULTS, 2, host -> onHead(host, ConfigureFabricTest::card));
    assertParks(oneCard.converge().get(0))
        .contains("no transport in common", "node1: enp1, roce", "node2: mgmt0, ethernet");

    Scenario<NetworkSettings> oneSpare =
        cluster(
            DEFAULTS,
            2,
            host ->
                onHead(host, head -> head.port("eth1", true).address("eth1", "192.168.100.1/30")));
    assertParks(oneSpare.converge().get(0)).contains("others a spare port");
    assertThat(oneSpare.applied()).isEmpty();
  }

  @Test
  void aSingleNodeUsesLoopback() {
    assertThat(facts(cluster(DEFAULTS, 1, ConfigureFabricTest::card).inspect(0)))
        .containsEntry(NetworkFacts.ADDRESS, "127.0.0.1");
  }

  @Test
  void whatNetworkManagerIsStillBringingUpIsAwaitedAndWhatItIgnoresIsNamed() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, ConfigureFabricTest::card);
    scenario.converge();
    scenario.node(0).state().remove("address enp1");

    scenario.node(0).state().put("device state", "70 (connecting)");
    assertThat(scenario.inspect(0)).isInstanceOf(Finding.Waiting.class);
    scenario.node(0).state().put("device state", "10 (unmanaged)");
    assertParks(scenario.inspect(0)).contains("does not manage enp1");
  }

  @Test
  void purgeDeletesTheProfileUnlessTheLoginRunsOverIt() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2, ConfigureFabricTest::card);
    scenario.converge();
    scenario
        .node(1)
        .on("printenv", command -> Program.prints("192.168.100.1 50000 192.168.100.2 22"));

    assertThat(scenario.remove(Removal.Depth.PURGE))
        .singleElement()
        .asString()
        .contains("carries this SSH login");
    assertThat(profile(scenario.node(0))).isNull();
    assertThat(profile(scenario.node(1))).isNotNull();
  }

  private static void card(FakeHost host) {
    host.roce("enp1", "rocep1", true);
  }

  private static void onHead(FakeHost host, Consumer<FakeHost> hardware) {
    if (host.node().index() == 0) {
      hardware.accept(host);
    }
  }

  private static void byHand(FakeHost host, String folder) {
    card(host);
    String settings =
        "connection.type 802-3-ethernet connection.interface-name enp1 connection.autoconnect yes"
            + " connection.zone trusted 802-3-ethernet.mtu 9000 ipv4.method manual ipv4.addresses"
            + " 172.16.0.1%d/24".formatted(host.node().index());
    FakeNetworkManager manager = new FakeNetworkManager(host.node());
    manager.save(folder, "rdma0", List.of(settings.split(" ")));
    manager.activate("rdma0");
  }

  private static String profile(FakeNode node) {
    return node.files().get(SAVED + FakeNetworkManager.PROFILE);
  }

  private static Scenario<NetworkSettings> cluster(
      NetworkSettings settings, int nodes, Consumer<FakeHost> hardware) {
    return Clusters.discovered(Clusters.of(new ConfigureFabric(), settings, nodes, hardware));
  }
}
