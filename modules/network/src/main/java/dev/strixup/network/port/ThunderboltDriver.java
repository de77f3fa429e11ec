package dev.strixup.network.port;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.network.Transport;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.ManagedFile;
import java.util.ArrayList;
import java.util.List;

/**
 * The kernel loads thunderbolt-net only when the far end offers networking, so between two Linux
 * hosts one must load it explicitly. NetworkManager has a udev rule that does.
 */
public record ThunderboltDriver(BatchRead batch) {
  private static final String DEVICES = "/sys/bus/thunderbolt/devices/*/uevent";
  private static final String LOADED = "/sys/module/thunderbolt_net";
  private static final String UDEV_RULE = "/usr/lib/udev/rules.d/90-nm-thunderbolt.rules";
  private static final ManagedFile AT_BOOT =
      ManagedFile.system("/etc/modules-load.d/strixup-thunderbolt.conf", "thunderbolt-net\n");

  static final List<String> FILES = List.of(DEVICES, LOADED, UDEV_RULE, AT_BOOT.path());

  /** Whether a cable joins this node to another computer, rather than to a dock or a disk. */
  public boolean seesAHost() {
    return batch.paths(DEVICES).stream()
        .anyMatch(path -> batch.text(path).contains("DEVTYPE=thunderbolt_xdomain"));
  }

  List<Change> changes(Transport wanted) {
    List<Change> changes = new ArrayList<>();
    if ((wanted == Transport.THUNDERBOLT || (wanted == Transport.AUTO && seesAHost()))
        && batch.file(UDEV_RULE).isEmpty()) {
      batch.drift(AT_BOOT).ifPresent(changes::add);
      if (batch.file(LOADED).isEmpty()) {
        Command load = Command.of("modprobe", "thunderbolt-net").asRoot();
        changes.add(Change.of("Load the thunderbolt-net module", load));
      }
    }
    return changes;
  }

  static Removal removal(Node node) {
    return AT_BOOT.removal(node);
  }
}
