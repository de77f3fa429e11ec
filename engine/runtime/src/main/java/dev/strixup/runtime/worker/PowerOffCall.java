package dev.strixup.runtime.worker;

import static java.util.stream.Collectors.groupingBy;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Table;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Controller;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.nodes.StoredProblems;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import dev.strixup.workflows.StoredChange;
import dev.strixup.workflows.StoredProblem;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * One attempt to switch the nodes off. Returns empty until every node has stopped answering. The
 * head goes after the other nodes, because they may be reached through it. The controller goes off
 * after the run has ended.
 */
final class PowerOffCall implements Supplier<Optional<Outcome>> {
  private static final String CHANGE = "Switch the node off";
  private static final Duration SILENCE = Duration.ofSeconds(10);
  private static final Duration LONGEST_SHUTDOWN = Duration.ofMinutes(10);
  private static final Duration OWN_DELAY = Duration.ofSeconds(20);

  private final ClusterAccess access;
  private final Manifest.Arguments arguments;
  private final Call call;
  private final CallReport report;
  private final Heartbeat heartbeat;
  private final ClientHold clients;
  private final boolean repeated;
  private final Map<Integer, Instant> ordered = new ConcurrentHashMap<>();
  private final Map<Integer, Instant> silent = new ConcurrentHashMap<>();
  private final Map<Integer, StoredProblem> failures = new ConcurrentSkipListMap<>();

  /** {@code repeated} is whether a worker that died may already have sent power-off commands. */
  PowerOffCall(
      ClusterAccess access,
      Manifest.Arguments arguments,
      Call call,
      CallReport report,
      Heartbeat heartbeat,
      Bundles bundles,
      boolean repeated) {
    this.access = access;
    this.arguments = arguments;
    this.call = call;
    this.report = report;
    this.heartbeat = heartbeat;
    this.repeated = repeated;
    clients =
        new ClientHold(
            access,
            bundles,
            heartbeat,
            OneOff.POWER_OFF.id(),
            ClientHold.serversOn(access.cluster(), 0));
  }

  @Override
  public Optional<Outcome> get() {
    List<Integer> all = access.nodeIndexes();
    if (call.verb() == Call.Verb.INSPECT) {
      return Optional.of(report.drift(all.stream().map(this::change).toList()));
    }
    if (ordered.isEmpty()) {
      clients.drainUnlessAway();
    }
    for (List<Integer> wave : waves()) {
      List<Boolean> off = Parallel.map(wave, this::isOff);
      ordered.keySet().stream().sorted().map(this::change).forEach(report::made);
      if (!failures.isEmpty()) {
        clients.release(!ordered.isEmpty());
        return Optional.of(report.needsOperator(failures.values().iterator().next()));
      }
      if (off.contains(false)) {
        heartbeat.away("Waiting until " + name(wave.get(off.indexOf(false))) + " stops answering");
        return Optional.empty();
      }
    }
    Table table =
        Table.of("power", "Power", Table.text("node", "Node"), Table.text("state", "State"));
    for (int node : all) {
      table =
          table.row(
              name(node),
              isController(node)
                  ? "goes off in " + OWN_DELAY.toSeconds() + " s: it is this machine"
                  : "off");
    }
    return Optional.of(report.found(Finding.satisfied().table(table)));
  }

  private Collection<List<Integer>> waves() {
    return access.nodeIndexes().stream()
        .collect(
            groupingBy(
                node -> isController(node) ? 2 : node == 0 ? 1 : 0,
                TreeMap::new,
                Collectors.toList()))
        .values();
  }

  private boolean isOff(int node) {
    if (silent.getOrDefault(node, Instant.MAX).isBefore(Instant.now().minus(SILENCE))) {
      return true;
    }
    try {
      Connection connection = access.connect(node);
      silent.remove(node);
      if (!arguments.ends(name(node), connection.bootId())) {
        fail(
            node,
            new Problem(
                "The node has started again, and is left on",
                "",
                "If you did not start it, look at its BIOS's wake-up settings."));
      } else if (ordered.containsKey(node)) {
        // A connection to a node that has gone down can take long to fail; a new one fails at once.
        connection.close();
      } else {
        order(node, connection);
        return isController(node);
      }
    } catch (ConnectionLost lost) {
      if (!ordered.containsKey(node) && !repeated) {
        throw lost;
      }
      silent.putIfAbsent(node, Instant.now());
      return false;
    } catch (Refusal goingDown) {
      if (!ordered.containsKey(node)) {
        throw goingDown;
      }
      silent.remove(node);
    }
    if (ordered.getOrDefault(node, Instant.MAX).isBefore(Instant.now().minus(LONGEST_SHUTDOWN))) {
      fail(
          node,
          new Problem(
              "The node still answers "
                  + LONGEST_SHUTDOWN.toMinutes()
                  + " minutes after the power-off command",
              "",
              "Run on it: systemctl list-jobs"));
    }
    return false;
  }

  private void order(int node, Connection connection) {
    Optional<Inhibitor> lock =
        Inhibitor.parse(connection.run(Inhibitor.LIST)).stream()
            .filter(it -> !it.desktopSession())
            .findFirst();
    if (lock.isPresent()) {
      fail(node, lock.get().problem());
      return;
    }
    Command order =
        Command.script(PowerOffCall.class, "power-off.sh", connection.bootId()).asRoot();
    NodeLock nodeLock = new NodeLock(access, OneOff.POWER_OFF.id());
    nodeLock.claim(connection);
    ordered.put(node, Instant.now());
    Output output =
        nodeLock.run(
            connection, isController(node) ? order.with("" + OWN_DELAY.toSeconds()) : order);
    if (!output.ok() && output.exitCode() < NodeLock.KILLED) {
      ordered.remove(node);
      fail(
          node,
          new Problem("The node refuses to switch off", output.tail(), "Switch it off yourself."));
    }
  }

  private void fail(int node, Problem problem) {
    failures.put(node, StoredProblems.at(name(node), report.step(), problem));
  }

  private boolean isController(int node) {
    return Controller.is(arguments.boots().getOrDefault(name(node), ""));
  }

  private StoredChange change(int node) {
    return new StoredChange(CHANGE, false, name(node), report.step());
  }

  private String name(int node) {
    return access.cluster().nodeNames().get(node);
  }
}
