package dev.strixup.toolkit.firewall;

import dev.strixup.api.Change;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.stream.Stream;

/** A firewall that strixup can manage, as one step sees it. */
public sealed interface HostFirewall permits Firewalld, Ufw {
  /**
   * How a step distinguishes its openings from the user's and from other steps'.
   *
   * @param comment the comment on the step's ufw rules
   * @param list the file that lists the step's firewalld rules, which cannot have comments
   */
  record Owner(String comment, NodeFiles files, String list) {}

  /** Returns the firewalls that are installed on the node, whether or not they are running. */
  static List<HostFirewall> on(Node node, Owner owner) {
    BatchRead batch =
        BatchRead.asRoot(
            node,
            Stream.concat(Firewalld.FILES.stream(), Ufw.FILES.stream()).toList(),
            Firewalld.STATE);
    return Stream.concat(
            Firewalld.from(node, batch, owner).stream(), Ufw.from(batch, owner).stream())
        .toList();
  }

  /** Whether a network manager can make this firewall trust a whole interface. */
  boolean hasZones();

  /**
   * Returns the changes that would add these openings, both live and at boot, and remove all others
   * that the owner added. A firewall that is turned off gets no new openings.
   */
  List<Change> changes(List<Opening> wanted);
}
