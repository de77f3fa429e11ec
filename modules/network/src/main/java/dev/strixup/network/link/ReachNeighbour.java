package dev.strixup.network.link;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.network.Cidr;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.Transport;
import dev.strixup.network.node.LinkTraining;
import dev.strixup.network.node.RdmaLink;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.firewall.Barrier;
import dev.strixup.toolkit.firewall.Traffic;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the node is ready for RDMA, and that a full-size packet reaches the next node.
 * Testing in a ring covers every cable on every run, at a cost that does not grow with the cluster.
 */
@Component(service = Step.class)
public final class ReachNeighbour implements Step<NetworkSettings> {
  private static final String MEMLOCK_CHECK = "memlock";

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.reach", NetworkSettings.class)
        .after("network.peers")
        .needs(NetworkFacts.END, NetworkFacts.ADDRESS, NetworkFacts.MTU)
        .uses(NetworkFacts.MEMLOCK)
        .gives(NetworkFacts.LINK_STATE)
        .checks(MEMLOCK_CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    Node node = inspection.node();
    Node next = inspection.nodes().get((node.index() + 1) % inspection.nodes().size());
    if (inspection.peers().isEmpty()) {
      return Finding.satisfied().fact(NetworkFacts.LINK_STATE, new LinkState("alone", 0).toFact());
    }
    FabricEnd end = FabricEnd.of(inspection, node);
    String address = inspection.fact(NetworkFacts.ADDRESS);
    int ownMtu = Integer.parseInt(inspection.fact(NetworkFacts.MTU));
    int mtu = Math.min(ownMtu, Integer.parseInt(inspection.fact(next, NetworkFacts.MTU)));
    Ping ping = new Ping(node, address, next, inspection.fact(next, NetworkFacts.ADDRESS));
    Command full = ping.full(mtu);
    Command[] commands =
        end.transport() == Transport.ROCE
            ? new Command[] {RdmaLink.LIST, GidTable.search(end, Cidr.of(address)), full}
            : new Command[] {RdmaLink.LIST, full};
    BatchRead batch = BatchRead.asRoot(node, LinkState.files(end), commands);

    Optional<Problem> rdma = rdmaFault(batch, end, Cidr.of(address));
    boolean reached = batch.output(full).ok();
    if ((rdma.isPresent() || !reached)
        && (LinkTraining.afterChangeTo(node, end.name())
            || LinkTraining.afterChangeTo(next, FabricEnd.of(inspection, next).name()))) {
      return Finding.waiting("Waiting for the link to " + next.name());
    }
    Checklist checklist = new Checklist(inspection);
    rdma.ifPresent(checklist::fail);
    if (batch.output(full).exitCode() == 127) {
      checklist.fail(new Problem("ping is not installed", "", "Install iputils' ping."));
    } else if (!reached) {
      Problem lost = ping.explain(mtu, batch.output(full));
      checklist.fail(
          new FirewallSearch(inspection, node, next)
              .explain(lost, Traffic.ping(), Barrier.Stops.ALL)
              .orElse(lost));
    }
    inspection
        .findFact(node, NetworkFacts.MEMLOCK)
        .filter(limit -> end.transport().isRdma() && !limit.equals("unlimited"))
        .ifPresent(limit -> checklist.fail(MEMLOCK_CHECK, lowMemlock(limit)));
    checklist.fact(NetworkFacts.LINK_STATE, LinkState.from(batch, end, address, ownMtu).toFact());
    return checklist.finding();
  }

  private static Optional<Problem> rdmaFault(BatchRead batch, FabricEnd end, Cidr address) {
    if (!end.transport().isRdma()) {
      return Optional.empty();
    }
    String port = end.rdmaDevice() + "/" + end.rdmaPort();
    if (end.link(batch).filter(RdmaLink::active).isEmpty()) {
      return Optional.of(
          new Problem(
              "The RDMA port " + port + " is not active",
              batch.output(RdmaLink.LIST).tail(),
              "Seat the cable at both ends. On InfiniBand, check that a subnet manager runs."));
    }
    if (end.transport() == Transport.ROCE
        && GidTable.index(batch.output(GidTable.search(end, address)), end, address).isEmpty()) {
      return Optional.of(
          new Problem(
              "The RDMA port " + port + " has no RoCE v2 GID for " + address.address(),
              "No "
                  + address.gid()
                  + " of that type under /sys/class/infiniband/"
                  + end.rdmaDevice(),
              "Put the card in RoCE mode rather than iWARP. If it has no RoCE v2, set"
                  + " network.transport to ethernet."));
    }
    return Optional.empty();
  }

  private static Problem lowMemlock(String limit) {
    return new Problem(
        "The user's services may lock only "
            + limit
            + " bytes, but RDMA needs unlimited locked memory",
        "RCCL would fail in ibv_reg_mr with \"Cannot allocate memory\", though perftest passes",
        "Set LimitMEMLOCK=infinity for user@.service, and reboot. If the node is itself a"
            + " container, raise the limit on its host.");
  }
}
