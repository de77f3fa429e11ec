package dev.strixup.network.fabric;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.Transport;
import dev.strixup.network.node.LinkTraining;
import dev.strixup.network.node.RdmaLink;
import dev.strixup.network.node.UnitState;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.OsRelease;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Ensures that an InfiniBand fabric has a subnet manager. If it has none, runs opensm on the head.
 */
@Component(service = Step.class)
public final class RunSubnetManager implements Step<NetworkSettings> {
  private static final String UNIT = "opensm.service";
  private static final List<String> PACKAGES = List.of("opensm");
  private static final Command STATE = UnitState.query(UNIT);

  /**
   * The first sweep of opensm takes seconds. If it has not finished in this time, it never will.
   */
  private static final Command STARTED_LATELY =
      Command.script(RunSubnetManager.class, "started-within.sh", UNIT, "90");

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.subnet-manager", NetworkSettings.class)
        .on(Targets.HEAD)
        .needs(NetworkFacts.END)
        .may("Start opensm, if an InfiniBand fabric has no subnet manager")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    Node head = inspection.node();
    FabricEnd end = FabricEnd.of(inspection, head);
    if (end.transport() != Transport.INFINIBAND) {
      return Finding.satisfied();
    }
    BatchRead batch =
        BatchRead.of(head, List.of(OsRelease.PATH), RdmaLink.LIST, STATE, STARTED_LATELY);
    UnitState opensm = UnitState.parse(batch.read(STATE));
    boolean managed = end.link(batch).filter(RdmaLink::active).isPresent();
    // A port stays active after its manager stops, but not through the next boot.
    if (managed && opensm.active() == opensm.enabled()) {
      return Finding.satisfied();
    }
    // After a boot, the manager in a switch or on another node needs a moment to find the head.
    if (!managed && !opensm.active() && LinkTraining.afterBoot(head)) {
      return Finding.waiting("Waiting to see whether the fabric has a subnet manager");
    }
    Optional<Finding> installing =
        OsRelease.parse(batch.text(OsRelease.PATH))
            .packages()
            .flatMap(packages -> packages.pursue(head, "opensm", PACKAGES, PACKAGES));
    if (installing.isPresent()) {
      return installing.get();
    }
    Problem problem =
        new Problem(
            "No permanent subnet manager serves the InfiniBand fabric",
            batch.output(RdmaLink.LIST).tail(),
            "Run opensm on one node, from boot. If it fails: journalctl -u opensm");
    if (!opensm.enabled() || !(opensm.active() || opensm.starting())) {
      return Finding.drift(
              Change.of(
                  "Run the subnet manager opensm",
                  Command.of("systemctl", "enable", "--now", UNIT).asRoot()))
          .because(problem);
    }
    return opensm.starting() || batch.output(STARTED_LATELY).ok()
        ? Finding.waiting("opensm is sweeping the fabric")
        : new Finding.NeedsOperator(List.of(problem));
  }

  @Override
  public Removal removal(Inspection<NetworkSettings> inspection, Removal.Depth depth) {
    Removal nothing = Removal.of(List.of());
    return depth == Removal.Depth.PURGE
            && UnitState.parse(inspection.node().probe(STATE).stdout()).enabled()
        ? nothing.leaving("The subnet manager opensm, without which InfiniBand stops")
        : nothing;
  }
}
