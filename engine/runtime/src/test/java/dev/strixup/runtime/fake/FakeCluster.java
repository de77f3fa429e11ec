package dev.strixup.runtime.fake;

import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Samples;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Connections;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Endpoint;
import dev.strixup.testkit.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Machines in memory, named node1, node2 and so on, and the steps planned for them. Nothing is
 * dialled. A {@link FakeDaemon} makes runs on it.
 */
public final class FakeCluster implements AfterEachCallback {
  public static final String NAME = "attic";

  private final List<FakeMachine> machines;
  private final Home home;
  private final Connections connections = new Connections(this::connect, Credentials.NONE);
  private List<Step<?>> steps = List.of();
  private List<FakeMachine> listed;

  public FakeCluster(int nodes) {
    Scenario<NoSettings> empty =
        Scenario.of(FakeStep.satisfied("no.step"), new NoSettings(), nodes);
    machines = IntStream.range(0, nodes).mapToObj(n -> new FakeMachine(empty.node(n))).toList();
    listed = machines;
    try {
      Path folder = Files.createTempDirectory("strixup");
      home =
          new Home(
              folder,
              folder.resolve("cache"),
              folder.resolve("installation"),
              Map.of(),
              this::connect);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public FakeMachine machine(int index) {
    return machines.get(index);
  }

  public Home home() {
    return home;
  }

  /** Replaces the steps, as an edit of the cluster file does. */
  public FakeCluster plan(Step<?>... chosen) {
    steps = List.of(chosen);
    return this;
  }

  /** Lists only these machines, as an edit of the cluster file does. */
  public FakeCluster list(int... indexes) {
    listed = IntStream.of(indexes).mapToObj(machines::get).toList();
    return this;
  }

  public Cluster cluster() {
    Map<String, Object> sections = new TreeMap<>();
    modules().keySet().forEach(module -> sections.put(module, Map.of()));
    List<Cluster.Member> members =
        listed.stream()
            .map(machine -> machine.node().name())
            .map(name -> new Cluster.Member(name, endpoint(name)))
            .toList();
    return new Cluster(NAME, "/", members, sections, List.of(), Samples.plan(steps, listed.size()));
  }

  public Map<String, ModuleContents> modules() {
    Map<String, ModuleContents> modules = new TreeMap<>();
    steps.stream()
        .collect(Collectors.groupingBy(step -> step.spec().module()))
        .forEach(
            (name, own) ->
                modules.put(
                    name, new ModuleContents(own, Optional.empty(), false, List.of(), Map.of())));
    return modules;
  }

  public ClusterAccess access() {
    return new ClusterAccess(Manifest.of(cluster()), connections, new SecretHandover(home, NAME));
  }

  private Connection connect(Endpoint endpoint, Credentials credentials, Duration patience) {
    return machines.stream()
        .filter(machine -> machine.node().name().equals(endpoint.destination()))
        .findFirst()
        .orElseThrow()
        .connect();
  }

  /** Behind a proxy that fails, so that even a real login would reach nothing. */
  public static Endpoint endpoint(String name) {
    return new Endpoint(
        name,
        name + ".invalid",
        22,
        "ops",
        List.of("false"),
        "/",
        List.of(),
        List.of(),
        false,
        "",
        List.of(),
        "",
        false,
        false);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    connections.close();
    machines.forEach(FakeMachine::discard);
    PrivateFiles.delete(home.state());
  }
}
