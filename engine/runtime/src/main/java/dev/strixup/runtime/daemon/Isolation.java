package dev.strixup.runtime.daemon;

import dev.strixup.api.Command;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.LocalProgram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The network namespace that hides the server's ports, which have no authentication. */
public final class Isolation {
  /** A kernel setting, with the value that forbids the namespace and one that allows it. */
  private record Setting(String name, String forbids, String allows) {}

  private static final List<Setting> SETTINGS =
      List.of(
          new Setting("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
          new Setting("kernel.unprivileged_userns_clone", "0", "1"),
          new Setting("user.max_user_namespaces", "0", "1024"),
          new Setting("user.max_net_namespaces", "0", "1024"));

  private Isolation() {}

  /**
   * Returns the arguments to put before a command to isolate it. If the system forbids namespaces,
   * returns none and warns the user once.
   */
  static List<String> prefix(Home home, Consumer<String> say) {
    // Root needs no user namespace, and could not read other users' folders from inside one.
    Optional<List<String>> prefix =
        Stream.of(List.of("unshare", "--net"), List.of("unshare", "--net", "--map-root-user"))
            .map(
                unshare ->
                    join(unshare, Command.script(Isolation.class, "isolate.sh").executable()))
            .filter(
                words -> LocalProgram.run(join(words, List.of("true")).toArray(String[]::new)).ok())
            .findFirst();
    Path told = home.engine("not-isolated");
    if (prefix.isPresent()) {
      PrivateFiles.delete(told);
    } else if (Files.notExists(told)) {
      say.accept(warning());
      PrivateFiles.write(told, "");
    }
    return prefix.orElse(List.of());
  }

  static boolean holds(ProcessHandle process) {
    try {
      return !Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/net"))
          .equals(Files.readSymbolicLink(Path.of("/proc/self/ns/net")));
    } catch (IOException noNamespaces) {
      return false;
    }
  }

  /** Explains the risk of a server that is not isolated, and how to fix it. */
  public static String warning() {
    return "Other users of this computer can read and cancel your runs, because the Temporal server"
        + " has no private network namespace. "
        + remedy(Path.of("/proc/sys"));
  }

  static String remedy(Path sysctl) {
    if (Files.notExists(sysctl)) {
      return "Only Linux has network namespaces.";
    }
    List<String> needed =
        SETTINGS.stream()
            .filter(setting -> value(sysctl, setting.name()).equals(setting.forbids()))
            .map(setting -> setting.name() + "=" + setting.allows())
            .toList();
    if (needed.isEmpty()) {
      return "That needs unshare (util-linux) and ip (iproute2), and in a container the right to"
          + " create namespaces. Then run: strixup engine stop && strixup engine start";
    }
    // The lines are short, because a terminal would wrap a long one into two commands.
    return """
        To allow such namespaces, for all users, run:
          printf '%%s\\n' %s |
            sudo tee -a /etc/sysctl.d/60-strixup.conf
          sudo sysctl -p /etc/sysctl.d/60-strixup.conf
          strixup engine stop && strixup engine start"""
        .formatted(String.join(" \\\n    ", needed));
  }

  /** A sysctl file must be read in one piece, which a buffered reader does. */
  private static String value(Path sysctl, String name) {
    try {
      return String.join("", Files.readAllLines(sysctl.resolve(name.replace('.', '/'))));
    } catch (IOException absent) {
      return "";
    }
  }

  private static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
