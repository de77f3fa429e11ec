package dev.strixup.runtime.cluster;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Destination;
import java.util.List;
import java.util.Optional;

/** The keys of a cluster file that belong to no module. */
public record ClusterSettings(
    @Setting(value = "The version of the file's format.", byDefault = "1") int version,
    @Setting("The name of the cluster and its runs. Default: the head's name.")
        Optional<String> name,
    @Setting("How to log in.") Ssh ssh,
    @Setting("The machines, at most 64. The first is the head.") List<Machine> nodes,
    @Setting(
            "The modules to run. Default: all installed modules, except opt-in ones with no section.")
        List<String> modules,
    @Setting("Checks, by name, that warn instead of stopping the run.") List<String> waive,
    @Setting("The requirements that a new version must meet in strixup upgrade.") Upgrade upgrade) {

  private static final int MOST_NODES = 64;
  private static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,62}";

  /** How to log in. */
  public record Ssh(
      @Setting("An SSH configuration file to read, as with ssh -F.") Optional<String> config) {}

  /** What an upgrade must prove. */
  public record Upgrade(
      @Setting(value = "The percentage of its speed that the model must keep.", byDefault = "80")
          int leastSpeed) {
    public Upgrade {
      if (leastSpeed < 0 || leastSpeed > 100) {
        throw new InvalidSetting(
            "least-speed", leastSpeed + " is not from 0 to 100", "Write a percentage, such as 80.");
      }
    }
  }

  /** One node. */
  public record Machine(
      @Setting("[user@]host[:port], or an alias from the SSH configuration.") String ssh,
      @Setting("The node's name in strixup. Default: its host.") Optional<String> name) {
    public Machine {
      if (Destination.parse(ssh).isEmpty()) {
        throw new InvalidSetting(
            "ssh",
            "expected [user@]host[:port], or an alias from the SSH configuration",
            ssh.startsWith("ssh ")
                ? "Leave out the command and its options: ops@halo-a:22."
                : "Write one address per list item, as in \"- ssh: ops@halo-a\".");
      }
      name.ifPresent(ClusterSettings::checkName);
    }

    Destination destination() {
      return Destination.parse(ssh).orElseThrow();
    }
  }

  public ClusterSettings {
    if (version != 1) {
      throw new InvalidSetting(
          "version",
          "this strixup reads version 1, not " + version,
          "Write 1, or upgrade strixup.");
    }
    name.ifPresent(ClusterSettings::checkName);
    if (nodes.isEmpty()) {
      throw new InvalidSetting(
          "nodes", "there are none", "List them under \"nodes:\", as in \"- ssh: ops@halo-a\".");
    }
    if (nodes.size() > MOST_NODES) {
      throw new InvalidSetting(
          "nodes", nodes.size() + " nodes are more than " + MOST_NODES, "Split the cluster.");
    }
  }

  private static void checkName(String name) {
    if (!name.matches(NAME)) {
      throw new InvalidSetting(
          "name",
          Mistake.quote(name) + " cannot be a name",
          "Use at most 63 letters, digits, dots, hyphens and underscores."
              + " Start with a letter or a digit.");
    }
  }

  /** Turns a host name or address into a valid node name. */
  public static String nameFor(String host) {
    String name = host.replaceAll("[^A-Za-z0-9._-]+", "-").replaceFirst("^[^A-Za-z0-9]", "n$0");
    return name.substring(0, Math.min(name.length(), 56));
  }
}
