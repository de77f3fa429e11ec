package dev.strixup.toolkit.firewall;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.stream.Stream;

/** A firewall that strixup can drive, as one step sees it. */
public sealed interface HostFirewall permits Firewalld, Ufw {
  /**
   * How a step tells its openings from the user's and from other steps'.
   *
   * @param comment what its ufw rules carry
   * @param list the file that lists its firewalld rules, which can carry nothing
   */
  record Owner(String comment, NodeFiles files, String list) {}

  /** Those that are installed, whether they run or not. */
  static List<HostFirewall> on(Node node, Owner owner) {
    BatchRead batch =
        BatchRead.asRoot(
            node,
            Stream.concat(Firewalld.FILES.stream(), Ufw.FILES.stream()).toList(),
            Firewalld.COMMANDS.toArray(Command[]::new));
    return Stream.concat(
            Firewalld.from(node, batch, owner).stream(), Ufw.from(batch, owner).stream())
        .toList();
  }

  /** Whether a network manager can have it trust a whole interface. */
  boolean hasZones();

  /**
   * What would make these openings hold, now and after a boot, and take back all others that the
   * owner added. A firewall that is switched off gets no new ones.
   */
  List<Change> changes(List<Opening> wanted);
}
