package dev.strixup.runtime.worker;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.BootUnit;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Controller;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.watch.Harmless;
import dev.strixup.ssh.Connection;
import dev.strixup.workflows.Call;
import dev.strixup.workflows.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One attempt to reboot a node. Returns empty until the node answers with another boot id. */
final class RebootCall implements Supplier<Optional<Outcome>> {

  private final ClusterAccess access;
  private final Call call;
  private final CallReport report;
  private final Heartbeat heartbeat;
  private final Home home;
  private final Bundles bundles;
  private final ClientHold clients;
  private boolean ordered;

  RebootCall(
      ClusterAccess access,
      Call call,
      CallReport report,
      Heartbeat heartbeat,
      Home home,
      Bundles bundles) {
    this.access = access;
    this.call = call;
    this.report = report;
    this.heartbeat = heartbeat;
    this.home = home;
    this.bundles = bundles;
    clients =
        new ClientHold(
            access,
            bundles,
            heartbeat,
            "reboot." + call.node(),
            ClientHold.serversOn(access.cluster(), call.node()));
  }

  @Override
  public Optional<Outcome> get() {
    Connection node = access.connect(call.node());
    if (!node.bootId().equals(call.bootId())) {
      clients.release(true);
      return Optional.of(report.up(node));
    }
    if (!ordered) {
      Harmless.requireForReboot(access, bundles);
    }
    // Check only before the reboot command: a machine that is shutting down refuses valid logins.
    if (!ordered && Controller.is(node.bootId())) {
      List<Problem> problems = obstaclesToOwnReboot();
      if (!problems.isEmpty()) {
        return Optional.of(report.found(new Finding.NeedsOperator(problems)));
      }
    }
    // Before version 257, systemd lets root reboot despite any lock.
    List<Inhibitor> locks = ordered ? List.of() : Inhibitor.parse(node.run(Inhibitor.LIST));
    if (!locks.stream().allMatch(Inhibitor::desktopSession)) {
      return Optional.of(heldBack(locks));
    }
    if (!ordered) {
      clients.drainUnlessAway();
    }
    // A connection to a node that has gone down can take long to fail; a new one fails at once.
    try (node) {
      Command reboot = Command.script(RebootCall.class, "reboot.sh", call.bootId()).asRoot();
      NodeLock lock = new NodeLock(access, "reboot");
      lock.claim(node);
      ordered = true;
      Output output;
      try {
        output = lock.run(node, reboot);
      } catch (ConnectionLost asItShould) {
        output = new Output(0, "", "");
      }
      if (!output.ok() && output.exitCode() < NodeLock.KILLED) {
        clients.release(false);
        return Optional.of(refused(output, Inhibitor.parse(node.run(Inhibitor.LIST))));
      }
    }
    heartbeat.away("The node is going down");
    return Optional.empty();
  }

  /** Reports a refused reboot. systemctl names the lock's holder only if it has a terminal. */
  private Outcome refused(Output output, List<Inhibitor> locks) {
    return locks.isEmpty()
        ? report.needsOperator(
            new Problem(
                "The node refuses to reboot",
                "$ sudo systemctl reboot\n" + output.tail(),
                "No program holds a lock against it, so the cause is not known. Reboot it"
                    + " yourself, and resume."))
        : heldBack(locks);
  }

  private Outcome heldBack(List<Inhibitor> locks) {
    return report.found(new Finding.NeedsOperator(locks.stream().map(Inhibitor::problem).toList()));
  }

  private List<Problem> obstaclesToOwnReboot() {
    List<Problem> problems =
        new ArrayList<>(Controller.loginsThatWillNotLast(home, access.cluster()));
    if (!new BootUnit(home).installed()) {
      problems.add(
          new Problem(
              "This node needs a reboot, but it runs the engine, which would not start again",
              "",
              "Run strixup engine enable."));
    }
    return problems;
  }
}
