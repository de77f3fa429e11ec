package dev.strixup.network.link;

import static dev.strixup.network.Clusters.DEFAULTS;
import static dev.strixup.network.Clusters.assertParks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.api.Table;
import dev.strixup.network.Clusters;
import dev.strixup.network.InParallel;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.testkit.Captures;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ProveLinksTest {
  @TestFactory
  Stream<DynamicTest> keepsTheContract() {
    return StepContract.of(() -> cluster(DEFAULTS, 2));
  }

  @Test
  void rdmaAndTcpAreShownSideBySideAsAProofThatIsNoChange() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    assertThat(((Finding.Drift) scenario.inspect(0)).changes())
        .extracting(Change::kind)
        .containsExactly(Change.Kind.PROOF);

    Finding.Satisfied proven = proven(scenario);
    Table table = proven.tables().get(0);
    assertThat(table.key()).isEqualTo("links");
    assertThat(table.columns())
        .extracting(Table.Column::field)
        .startsWith("from", "to", "latencyMicros", "gigabitsPerSecond");
    assertThat(table.rows())
        .containsExactly(List.of("node1", "node2", "5.23", "50.64", "68.00", "55.70"));
    assertThat(proven.warnings()).isEmpty();
  }

  @Test
  void eachEndUsesTheGidIndexThatItHasNow() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario.converge();

    assertThat(lines(scenario.node(0)))
        .contains("ib_send_lat -d rocep1 -i 1 -p 18515 -F -x 3 192.168.100.2");
    assertThat(lines(scenario.node(1)))
        .contains("sudo listen.sh 18515 ib_send_lat -d rocep1 -i 1 -p 18515 -F -x 4");
  }

  @Test
  void withoutRdmaOnlyTcpIsMeasured() {
    Scenario<NetworkSettings> scenario =
        cluster(DEFAULTS, 2).fact(NetworkFacts.END, "enp1 ethernet false  0 none");

    assertThat(proven(scenario).tables()).extracting(Table::key).containsExactly("tcpLinks");
    assertThat(lines(scenario.node(0))).noneMatch(line -> line.startsWith("ib_"));
  }

  @Test
  void aRebootOfAnyNodeMakesTheProofStale() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario.converge();

    assertThat(scenario.fact(1, NetworkFacts.LINK_STATE, "another 63").inspect(0))
        .isInstanceOf(Finding.Drift.class);
  }

  @Test
  void aLinkFarBelowItsHardwareGetsAWarningUnlessItIsSoftware() {
    Scenario<NetworkSettings> scenario =
        cluster(DEFAULTS, 2).eachNode(node -> measures(node, "3400.00", "0.0612"));

    assertThat(proven(scenario).warnings())
        .satisfiesExactly(
            slow ->
                assertThat(slow.problem())
                    .endsWith("carries 0.061 Gb/s, less than the 37.80 expected"),
            late ->
                assertThat(late.problem()).endsWith("3400.00 µs, more than the 10.00 expected"));
    assertThat(proven(scenario.fact(NetworkFacts.LINK_STATE, "stamp 0")).warnings()).isEmpty();
  }

  @Test
  void aThresholdInTheFileParksAndAResumedRunMeasuresAgain() {
    Scenario<NetworkSettings> scenario = cluster(Clusters.thresholds(40, 6), 2);

    measures(scenario.node(0), "5.23", "12.00");
    assertParks(scenario.converge().get(0)).contains("12.00 Gb/s, less than the 40.00");
    measures(scenario.node(0), "7.00", "50.00");
    assertParks(scenario.converge().get(0)).contains("7.00 µs, more than the 6.00");
    measures(scenario.node(0), "5.23", "50.00");
    assertThat(proven(scenario).warnings()).isEmpty();
  }

  @Test
  void aFailedTestIsExplainedAndItsServerEnded() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario.node(0).on("ib_write_bw", command -> Program.fails(1, "Failed to modify QP 7 to RTR"));

    assertParks(scenario.converge().get(0))
        .contains("ib_write_bw measured nothing between node1 and node2", "RoCE v2 mode");
    assertThat(lines(scenario.node(1))).last().isEqualTo("sudo listen.sh 18515");
  }

  @Test
  void bandwidthComesFromTheCountWhenPerftestHasNoClockAndZeroIsNeverAResult() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);

    scenario
        .node(0)
        .on(
            "ib_write_bw",
            command -> clockless("BW average[Gb/sec]\n 65536 0 0.000000 0.000000 0.000000"));
    assertParks(scenario.converge().get(0)).contains("ib_write_bw measured nothing");
    scenario
        .node(0)
        .on(
            "ib_write_bw",
            command -> clockless("BW average[Gb/sec]\n 65536 390 0.000000 0.000000 0.000000"));
    assertThat(proven(scenario).tables().get(0).rows().get(0).get(3)).isEqualTo("0.10");
  }

  @Test
  void latencyWithoutAClockIsSampledAgainAndThenBlamedOnTheLoad() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    Output useless = clockless("t_typical[usec]\n 2 1000 inf inf inf inf");

    scenario.node(0).on("ib_send_lat", command -> useless);
    assertParks(scenario.converge().get(0)).contains("too busy");
    scenario
        .node(0)
        .on(
            "ib_send_lat",
            command -> {
              measures(scenario.node(0), "5.23", "50.64");
              return useless;
            });
    assertThat(proven(scenario).tables().get(0).rows().get(0).get(2)).isEqualTo("5.23");
  }

  @Test
  void tcpIsTriedBeforePerftestCanHangOnIt() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario.node(0).on("iperf3", command -> Program.fails(1, "unable to connect to server"));

    assertParks(scenario.converge().get(0)).contains("Ping passes but TCP does not");
    assertThat(lines(scenario.node(0))).noneMatch(line -> line.startsWith("ib_"));
  }

  @Test
  void aVerbsLibraryThatSeesNoDeviceIsExplained() {
    assertLibraryIsBlamed(
        "libibverbs: Warning: Driver irdma does not support the kernel ABI of 9\nNo IB devices found");
  }

  @Test
  void aRealVerbsLibraryThatSeesNoDeviceIsExplained() {
    assertLibraryIsBlamed(Captures.read("ib_write_bw/fail-no-device.txt"));
  }

  private void assertLibraryIsBlamed(String output) {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario
        .node(1)
        .on(
            "listen.sh",
            command ->
                command.arguments().contains("ib_send_lat")
                    ? Program.fails(1, output)
                    : Program.prints(""));

    assertThat(Perftest.gigabits(output)).isEmpty();
    assertParks(scenario.converge().get(0)).contains("node2$ ib_send_lat", "Upgrade rdma-core");
  }

  @Test
  void everyPairGetsAFullPacketNotOnlyNeighbours() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 4);
    scenario
        .node(0)
        .on(
            "ping",
            command ->
                command.toString().endsWith("8972 192.168.100.3") ? Program.fails(1, "") : pong());

    assertParks(scenario.converge().get(0)).contains("Small packets pass from node1 to node3");
  }

  @Test
  void theWorkOfARoundRunsAtOnce() {
    CountDownLatch both = new CountDownLatch(2);

    List<Boolean> met = InParallel.map(RoundRobin.of(4).get(0), pair -> meet(both));

    assertThat(met).containsExactly(true, true);
  }

  @Test
  void theTableIsInTheOrderOfTheNodesNotOfTheRounds() {
    assertThat(proven(cluster(DEFAULTS, 3)).tables().get(0).rows())
        .extracting(row -> row.get(0) + " " + row.get(1))
        .containsExactly("node1 node2", "node1 node3", "node2 node3");
  }

  @Test
  void aLargeClusterShowsItsSlowestLinks() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 10);
    measures(scenario.node(8), "5.23", "45.00");

    Table table = proven(scenario).tables().get(0);
    assertThat(table.title()).startsWith("The slowest 28 of 45 links");
    assertThat(table.rows().get(0)).startsWith("node9", "node10", "5.23", "45.00");
  }

  @Test
  void purgeDeletesTheResults() {
    Scenario<NetworkSettings> scenario = cluster(DEFAULTS, 2);
    scenario.converge();
    scenario.remove(Removal.Depth.PURGE);

    assertThat(scenario.node(0).files().keySet()).noneMatch(path -> path.contains("strixup"));
  }

  private static boolean meet(CountDownLatch both) {
    both.countDown();
    try {
      return both.await(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static Finding.Satisfied proven(Scenario<NetworkSettings> scenario) {
    Finding finding = scenario.converge().get(0);
    assertThat(finding).isInstanceOf(Finding.Satisfied.class);
    return (Finding.Satisfied) finding;
  }

  private static List<String> lines(FakeNode node) {
    return node.commands().stream().map(Command::toString).toList();
  }

  private static Output clockless(String table) {
    return new Output(0, table, "Correlation coefficient r^2: 0.316096 < 0.9");
  }

  private static Output pong() {
    return Program.prints("rtt min/avg/max/mdev = 0.050/0.068/0.090/0.010 ms\n");
  }

  private static void measures(FakeNode node, String micros, String gigabits) {
    node.on(
            "ib_send_lat",
            command ->
                Program.prints("#bytes t_typical[usec]\n 2 1000 4.9 9.1 " + micros + " 5.3 0.1\n"))
        .on(
            "ib_write_bw",
            command ->
                Program.prints(
                    "#bytes BW average[Gb/sec]\n 65536 9000 0.00 " + gigabits + " 0.1\n"));
  }

  /** Each node's GID is at another index. */
  private static Scenario<NetworkSettings> cluster(NetworkSettings settings, int nodes) {
    return Clusters.addressed(
            Clusters.of(
                new ProveLinks(),
                settings,
                nodes,
                host ->
                    host.roce("enp1", "rocep1", true)
                        .gids(
                            "enp1",
                            "rocep1",
                            Clusters.address(host.node().index()),
                            host.node().index())))
        .fact(NetworkFacts.LINK_STATE, "stamp 63")
        .eachNode(node -> measures(node, "5.23", "50.64"))
        .eachNode(
            node ->
                node.on("ping", command -> pong())
                    .on("listen.sh", command -> Program.prints(""))
                    .on(
                        "iperf3",
                        command ->
                            Program.prints(
                                "[  5] 0.00-1.00 sec 6.48 GBytes 55700000 Kbits/sec    receiver\n")));
  }
}
