package dev.strixup.network;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.network.port.Port;
import dev.strixup.network.port.PortChoice;
import dev.strixup.network.port.Ports;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Scenario;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.Assertions;

/** Scenarios and settings for the network's steps. */
public final class Clusters {
  public static final NetworkSettings DEFAULTS = settings(Transport.AUTO, Map.of());

  /**
   * Reads a fake node directly, because the scenario counts commands in order to interrupt after
   * each.
   */
  private record Direct(FakeNode node) implements Node {
    @Override
    public String name() {
      return node.name();
    }

    @Override
    public int index() {
      return node.index();
    }

    @Override
    public Output probe(Command command) {
      return node.execute(command);
    }
  }

  private Clusters() {}

  public static NetworkSettings settings(Transport transport, Map<String, String> interfaces) {
    return new NetworkSettings(
        transport,
        interfaces,
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  public static NetworkSettings subnet(String subnet) {
    return new NetworkSettings(
        Transport.AUTO,
        Map.of(),
        Optional.of(subnet),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  public static NetworkSettings thresholds(double gigabits, double micros) {
    return new NetworkSettings(
        Transport.AUTO,
        Map.of(),
        Optional.empty(),
        Optional.empty(),
        Optional.of(gigabits),
        Optional.of(micros));
  }

  public static Scenario<NetworkSettings> of(
      Step<NetworkSettings> step,
      NetworkSettings settings,
      int nodes,
      Consumer<FakeHost> hardware) {
    return Scenario.of(step, settings, nodes)
        .eachNode(node -> new FakeNetworkManager(node).install())
        .eachNode(node -> hardware.accept(new FakeHost(node).install()));
  }

  /** Gives each node the end that the real discovery finds on it. */
  public static Scenario<NetworkSettings> discovered(Scenario<NetworkSettings> scenario) {
    NetworkSettings settings = scenario.inspection(0).settings();
    boolean alone = scenario.inspection(0).peers().isEmpty();
    return scenario.eachNode(
        node -> {
          Port port = PortChoice.best(Ports.of(new Direct(node)), settings, node.name()).get(0);
          FabricEnd end = alone ? FabricEnd.LOOPBACK : FabricEnd.of(port, settings.transport());
          scenario.fact(node.index(), NetworkFacts.END, end.toFact());
        });
  }

  /** Gives each node its end as it is after network.profile has given each node its address. */
  public static Scenario<NetworkSettings> addressed(Scenario<NetworkSettings> scenario) {
    return discovered(scenario)
        .fact(NetworkFacts.MTU, "9000")
        .eachNode(node -> scenario.fact(node.index(), NetworkFacts.ADDRESS, address(node.index())));
  }

  public static String address(int index) {
    return "192.168.100." + (index + 1);
  }

  public static Map<String, String> facts(Finding finding) {
    Assertions.assertThat(finding).isInstanceOf(Finding.Satisfied.class);
    return ((Finding.Satisfied) finding).facts();
  }

  public static Problem cause(Finding finding) {
    Assertions.assertThat(finding).isInstanceOf(Finding.Drift.class);
    return ((Finding.Drift) finding).cause().orElseThrow();
  }

  public static AbstractStringAssert<?> assertParks(Finding finding) {
    return Assertions.assertThat(finding).isInstanceOf(Finding.NeedsOperator.class).asString();
  }
}
