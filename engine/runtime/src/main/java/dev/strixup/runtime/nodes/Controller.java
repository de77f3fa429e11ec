package dev.strixup.runtime.nodes;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Refusal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The machine that this process runs on. */
public final class Controller {
  private Controller() {}

  /**
   * Whether the boot id is this machine's. Addresses are unreliable behind NAT, jump hosts and
   * aliases.
   */
  public static boolean is(String bootId) {
    return PrivateFiles.read(Path.of("/proc/sys/kernel/random/boot_id"))
        .filter(own -> own.strip().equals(bootId))
        .isPresent();
  }

  /**
   * Tries every login as it would be after this machine's reboot: with no agent and no password. An
   * unreachable node is assumed to pass.
   */
  public static List<Problem> loginsThatWillNotLast(Home home, Cluster cluster) {
    return Parallel.map(resolved(cluster), node -> unattendedLogin(home, node)).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Whether this machine is one of the nodes. The check logs in with no agent and no password. */
  public static boolean isAmong(Home home, Cluster cluster) {
    return Parallel.map(resolved(cluster), node -> is(home, node)).contains(true);
  }

  private static boolean is(Home home, Cluster.Member node) {
    try (Connection connection = home.connectionFactory().open(node.endpoint(), Credentials.NONE)) {
      return is(connection.bootId());
    } catch (ConnectionLost away) {
      return false;
    }
  }

  private static Optional<Problem> unattendedLogin(Home home, Cluster.Member node) {
    try (Connection connection = home.connectionFactory().open(node.endpoint(), Credentials.NONE)) {
      connection.becomeRoot();
      return Optional.empty();
    } catch (ConnectionLost away) {
      return Optional.empty();
    } catch (Refusal failure) {
      return Optional.of(
          new Problem(
              node.name() + ": the login needs you or your agent, so it cannot be made unattended",
              failure.problem().problem(),
              "Give this machine a key file without a passphrase and sudo without a password, or run strixup from another machine."));
    }
  }

  private static List<Cluster.Member> resolved(Cluster cluster) {
    return cluster.nodes().stream().filter(Cluster.Member::resolved).toList();
  }
}
