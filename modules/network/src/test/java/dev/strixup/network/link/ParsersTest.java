package dev.strixup.network.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.strixup.network.Cidr;
import dev.strixup.network.config.NetworkManagerConfig.Connection;
import dev.strixup.network.node.RdmaLink;
import dev.strixup.network.node.Routing;
import dev.strixup.testkit.Captures;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParsersTest {
  @ParameterizedTest
  @CsvSource({
    "ib_write_bw/mib-mlx4-strix-halo, 27.63",
    "ib_write_bw/mb-cpu-warning-soft-roce, 3.03",
    "ib_write_bw/gbit-4qp-rdma-cm, 111.71",
    "ib_send_bw/mib-cpu-warning, 390.55"
  })
  void realBandwidthIsReadInAnyUnit(String sample, double gigabits) {
    assertThat(Perftest.gigabits(Captures.read(sample + ".txt")).orElseThrow())
        .isCloseTo(gigabits, within(0.005));
  }

  @ParameterizedTest
  @CsvSource({
    "ib_send_lat/mlx5-cpu-warnings, 1.27",
    "ib_write_lat/mlx4-strix-halo, 1.11",
    "ib_write_lat/roce-spark, 1.47"
  })
  void realLatencyIsRead(String sample, double micros) {
    assertThat(Perftest.typicalMicros(Captures.read(sample + ".txt"))).contains(micros);
  }

  @ParameterizedTest
  @CsvSource({"Gb/sec, 40.00, 40", "MiB/sec, 1000.00, 8.389", "MB/sec, 1000.00, 8.389"})
  void theAverageBandwidthIsReadPastAWarning(String unit, String average, double gigabits) {
    String table =
        """
         #bytes  #iterations  BW peak[%1$s]  BW average[%1$s]  MsgRate[Mpps]
        Conflicting CPU frequency values detected: 2000.000000 != 3000.000000.
         4096    700          9999.00  %2$s \t 0.25
        """
            .formatted(unit, average);

    assertThat(Perftest.gigabits(table).orElseThrow()).isCloseTo(gigabits, within(0.001));
  }

  @Test
  void theTypicalLatencyIsReadPastAWarning() {
    String table =
        """
         #bytes #iterations  t_min[usec]  t_max[usec]  t_typical[usec]  t_avg[usec]
        Conflicting CPU frequency values detected: 2000.000000 != 3000.000000.
         2      700          4.00         9.00         5.25 \t          5.50
        """;

    assertThat(Perftest.typicalMicros(table)).contains(5.25);
  }

  @Test
  void rdmaLinksAreReadWithAndWithoutAnInterfaceOrASubnetManager() {
    String links =
        """
        link irdma0/1 state ACTIVE physical_state LINK_UP netdev fab0\s
        link hca0/2 lid 7 sm_lid 3 lmc 0 state INIT physical_state LINK_UP netdev ib1
        link irdma1/1 state DOWN physical_state DISABLED
        """;

    assertThat(RdmaLink.parse(links))
        .containsExactly(
            new RdmaLink("irdma0", 1, "ACTIVE", "LINK_UP", "fab0", ""),
            new RdmaLink("hca0", 2, "INIT", "LINK_UP", "ib1", "3"),
            new RdmaLink("irdma1", 1, "DOWN", "DISABLED", "", ""));
  }

  @Test
  void realRdmaLinksAreRead() {
    assertThat(links("mlx4-infiniband-strix-halo"))
        .containsExactly(
            new RdmaLink("ibp195s0", 1, "ACTIVE", "LINK_UP", "ibp195s0", "1"),
            new RdmaLink("ibp195s0", 2, "DOWN", "POLLING", "ibp195s0d1", "0"));
    assertThat(links("mlx5-two-active"))
        .allMatch(RdmaLink::active)
        .extracting(RdmaLink::netdev)
        .containsExactly("p1p1", "p1p2");
    assertThat(links("rxe-soft-roce"))
        .containsExactly(new RdmaLink("rxe_0", 1, "ACTIVE", "LINK_UP", "p1p1", ""));
    assertThat(links("bnxt-no-netdev-in-container"))
        .hasSize(4)
        .allMatch(link -> link.netdev().isEmpty())
        .filteredOn(RdmaLink::active)
        .extracting(RdmaLink::device)
        .containsExactly("bnxt_re0", "bnxt_re2");
  }

  @Test
  void aLeaseAndAGatewayAreToldFromALinkLocalAddress() {
    Routing routing =
        Routing.parse(
            """
            2: eth0    inet 10.0.0.5/24 brd 10.0.0.255 scope global dynamic noprefixroute eth0
            3: tb0    inet 169.254.3.4/16 brd 169.254.255.255 scope link noprefixroute tb0
            """,
            "10.5.0.0/16 via 10.1.0.1 dev eth1\nlocal 10.0.0.5 dev eth0 table local\n");

    assertThat(routing.hasLease("eth0")).isTrue();
    assertThat(routing.ipv4("tb0")).isEmpty();
    assertThat(Stream.of("eth0", "eth1").filter(routing::hasGateway)).containsExactly("eth1");
  }

  @Test
  void theGidHoldsTheAddressInHexadecimal() {
    assertThat(Cidr.of("192.168.100.1").gid()).isEqualTo("0000:0000:0000:0000:0000:ffff:c0a8:6401");
  }

  @Property(seed = "1", tries = 300)
  void aSubnetPrintsAsItParsesAndOverlapsOnlyItsOwn(
      @ForAll @LongRange(max = 0xffff_ffffL) long bits,
      @ForAll @IntRange(min = 1, max = 32) int prefix) {
    Cidr cidr = new Cidr(bits, prefix);

    assertThat(Cidr.parse(cidr.toString())).contains(cidr);
    assertThat(cidr.host(0).overlaps(new Cidr(bits, 32))).isTrue();
    assertThat(cidr.overlaps(new Cidr(bits ^ (1L << (32 - prefix)), 32))).isFalse();
  }

  @Property(seed = "2", tries = 300)
  void oddTextNeitherThrowsNorHidesTheRealLine(@ForAll("noise") String noise) {
    assertThat(RdmaLink.parse(noise + "\nlink a/1 state DOWN"))
        .last()
        .isEqualTo(new RdmaLink("a", 1, "DOWN", "", "", ""));
    assertThat(Routing.parse(noise, noise + "\ndefault dev eth0").hasGateway("eth0")).isTrue();
    assertThat(Perftest.typicalMicros(noise + "\nt_typical[usec]\n2 9 1.0 3.0 2.5")).isPresent();
    assertThat(Perftest.gigabits(noise + "\nBW average\n2 9 1.0 3.0")).isPresent();
    assertThat(Iperf.gigabits(" 2000000 Kbits/sec receiver\n" + noise)).contains(2.0);
    assertThat(Ping.roundTripMicros("= 0.1/0.250/0.3/0.1 ms\n" + noise)).contains(250.0);
    assertThat(Connection.parse(noise + "\nid:eth0:/etc/a:b"))
        .endsWith(new Connection("id", "eth0", "/etc/a:b"));
    assertThat(LinkResult.parse(noise + "\n0 1 68.00 9.5000"))
        .endsWith(
            new LinkResult(
                new RoundRobin.Pair(0, 1), new LinkResult.Figures(68, 9.5), Optional.empty()));
  }

  @Property(seed = "3")
  void everyPairMeetsOnceInAsManyRoundsAsNodesAndNoNodeTwiceInARound(
      @ForAll @IntRange(min = 2, max = 64) int nodes) {
    List<List<RoundRobin.Pair>> rounds = RoundRobin.of(nodes);

    assertThat(rounds).hasSizeLessThanOrEqualTo(nodes);
    assertThat(rounds.stream().flatMap(List::stream).distinct())
        .hasSize(nodes * (nodes - 1) / 2)
        .allMatch(
            pair -> 0 <= pair.first() && pair.first() < pair.second() && pair.second() < nodes);
    assertThat(rounds)
        .allSatisfy(
            round ->
                assertThat(round.stream().flatMap(pair -> Stream.of(pair.first(), pair.second())))
                    .doesNotHaveDuplicates());
  }

  /** Pieces of real output in any order, which get deeper into a parser than random letters do. */
  @Provide
  Arbitrary<String> noise() {
    return Arbitraries.oneOf(
            Arbitraries.of(
                "link a/",
                "2: eth0    inet ",
                "default",
                " dev ",
                "10.0.0.1",
                "/",
                "999999999999999999999",
                "1",
                " ",
                "\n",
                ".",
                ":",
                "\"",
                "BW average",
                "t_typical[usec]",
                "1 2 3 4 5",
                "NaN"),
            Arbitraries.strings().ofMaxLength(4))
        .list()
        .ofMaxSize(30)
        .map(pieces -> String.join("", pieces));
  }

  private static List<RdmaLink> links(String sample) {
    return RdmaLink.parse(Captures.read("rdma-link/" + sample + ".txt"));
  }
}
