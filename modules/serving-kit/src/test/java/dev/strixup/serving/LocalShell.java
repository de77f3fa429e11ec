package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Secret;
import dev.strixup.api.Shell;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import dev.strixup.toolkit.NodeFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs the real scripts in a home folder of the test's own. It has no systemd: a job runs to its
 * end as it starts, and the only processes are those in the home's {@code proc}.
 */
final class LocalShell extends LocalNode implements Shell {
  final List<String> jobsStarted = new ArrayList<>();
  final Map<String, Program> standIns = new HashMap<>();

  private final int index;
  private final Map<String, String> endedJobs = new HashMap<>();

  LocalShell(Path home, int index) {
    super(home);
    variables.put("PATH", home + "/bin:/usr/bin:/bin");
    variables.put("XDG_RUNTIME_DIR", home.toString());
    variables.put("STRIXUP_PROC", home + "/proc");
    variables.put("STRIXUP_TRANSFER_ATTEMPTS", "1");
    this.index = index;
    standIns.put("job.sh", this::job);
    standIns.put("login-environment.sh", command -> Program.prints(""));
  }

  /** What a step on one of these nodes sees. */
  static Inspection<String> inspection(List<Node> nodes, int index, Map<String, String> facts) {
    return new Inspection<>() {
      @Override
      public String settings() {
        return "";
      }

      @Override
      public String clusterName() {
        return "test";
      }

      @Override
      public Node node() {
        return nodes.get(index);
      }

      @Override
      public List<Node> nodes() {
        return nodes;
      }

      @Override
      public Optional<String> findFact(Node about, String name) {
        return Optional.ofNullable(facts.getOrDefault(about.name() + " " + name, facts.get(name)));
      }

      @Override
      public Optional<String> version(Node about, String name) {
        return Optional.empty();
      }

      @Override
      public boolean onTrial() {
        return false;
      }

      @Override
      public boolean repairing() {
        return false;
      }

      @Override
      public boolean waived(String check) {
        return false;
      }

      @Override
      public String reveal(Secret secret) {
        return "hf_secret";
      }
    };
  }

  HubCache cache() {
    return new HubCache(home.resolve(HubCache.DEFAULT.folder()).toString());
  }

  void write(String path, String text) {
    run(NodeFiles.USER.write(path, "755", text));
  }

  void link(String path, String target) {
    run(Command.of("mkdir", "-p", home.resolve(path).getParent().toString()));
    run(Command.of("ln", "-sfT", target, path));
  }

  @Override
  public String name() {
    return "node" + (index + 1);
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public Output probe(Command command) {
    return attempt(command);
  }

  @Override
  public Output attempt(Command command) {
    return standIns.getOrDefault(command.arguments().get(0), super::probe).run(command);
  }

  @Override
  public Shell on(Node other) {
    return (Shell) other;
  }

  private Output job(Command command) {
    List<String> words = command.arguments();
    String key = words.get(2) + " " + words.get(3);
    if (words.get(1).equals("start")) {
      jobsStarted.add(words.get(2));
      Output ended =
          super.probe(Command.of(words.subList(5, words.size())).withInput(command.input()));
      String phase = ended.ok() ? "SUCCEEDED" : "FAILED";
      endedJobs.put(key, "%s %d 0\n%s".formatted(phase, ended.exitCode(), ended.tail()));
    }
    return Program.prints(endedJobs.getOrDefault(key, "NOT_STARTED 0 0\n"));
  }
}
