package dev.strixup.cli.workspace;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepErrors;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Endpoint;
import dev.strixup.ssh.KnownHostsFiles;
import dev.strixup.ssh.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Logs in to every node and becomes root, prompting the user when necessary. */
public final class InteractiveLogin {

  private static final int MOST_QUESTIONS = 3;

  private final ClusterAccess access;
  private final Terminal terminal;
  private final Map<String, Integer> asked = new HashMap<>();
  private final boolean root;
  private Optional<String> lastPassword = Optional.empty();

  public InteractiveLogin(ClusterAccess access, Terminal terminal) {
    this(access, terminal, true);
  }

  private InteractiveLogin(ClusterAccess access, Terminal terminal, boolean root) {
    this.access = access;
    this.terminal = terminal;
    this.root = root;
  }

  /** Creates a login that does not become root, and so needs no sudo password. */
  static InteractiveLogin asUser(ClusterAccess access, Terminal terminal) {
    return new InteractiveLogin(access, terminal, false);
  }

  /**
   * Logs in to the nodes that were removed from the file, since they may need a password too. It is
   * not an error if they are unreachable.
   */
  public static void toDropped(ClusterAccess manifest, Terminal terminal) {
    if (terminal.keyboard()) {
      manifest
          .manifest()
          .formers()
          .forEach(former -> new InteractiveLogin(manifest.to(former), terminal).attempt());
    }
  }

  /** Fails unless this node can be used. It does not contact the other nodes. */
  public void require(int node) {
    require(attempt(List.of(node)));
  }

  /**
   * Requires only the head to be reachable. Warns about each unreachable node, and returns their
   * indexes.
   */
  public Set<Integer> requireHead() {
    SortedMap<Integer, RuntimeException> away = attempt();
    if (away.containsKey(0) || !away.values().stream().allMatch(ConnectionLost.class::isInstance)) {
      require(away);
    }
    away.forEach(
        (node, why) ->
            terminal.note(
                "warning: %s is out of reach: %s"
                    .formatted(
                        access.cluster().nodeNames().get(node),
                        StepErrors.explain(why, "").problem())));
    return away.keySet();
  }

  public void require(SortedMap<Integer, RuntimeException> failures) {
    List<Problem> problems = new ArrayList<>();
    failures.forEach(
        (node, failure) -> {
          Problem problem = StepErrors.explain(failure, "");
          problems.add(
              new Problem(
                  access.cluster().nodeNames().get(node) + ": " + problem.problem(),
                  problem.evidence(),
                  problem.remedy()));
        });
    if (!problems.isEmpty()) {
      throw new CannotContinue(problems);
    }
  }

  /**
   * Tries every node, and returns those that cannot be used, each with its {@link Refusal} or
   * {@link ConnectionLost}.
   */
  public SortedMap<Integer, RuntimeException> attempt() {
    return attempt(access.nodeIndexes());
  }

  private SortedMap<Integer, RuntimeException> attempt(List<Integer> nodes) {
    List<Optional<RuntimeException>> first = Parallel.map(nodes, this::enter);
    SortedMap<Integer, RuntimeException> failures = new TreeMap<>();
    for (int node : nodes) {
      Optional<RuntimeException> failure = first.get(nodes.indexOf(node));
      // The passphrase typed for an earlier node may unlock the key for this one too.
      if (failure.orElse(null) instanceof Refusal refusal
          && refusal.kind() == Refusal.Kind.KEY_LOCKED
          && asked.containsKey(refusal.subject())) {
        failure = enter(node);
      }
      while (failure.orElse(null) instanceof Refusal refusal && overcome(node, refusal)) {
        failure = enter(node);
      }
      failure.ifPresent(last -> failures.put(node, last));
    }
    return failures;
  }

  private Optional<RuntimeException> enter(int node) {
    try {
      Connection connection = access.connect(node);
      if (root) {
        connection.becomeRoot();
      }
      return Optional.empty();
    } catch (Refusal | ConnectionLost failure) {
      return Optional.of(failure);
    }
  }

  private boolean overcome(int node, Refusal refusal) {
    Endpoint endpoint = access.cluster().nodes().get(node).endpoint();
    String subject = refusal.subject().isEmpty() ? endpoint.toString() : refusal.subject();
    int round =
        asked.merge(
            refusal.kind() == Refusal.Kind.UNKNOWN_HOST_KEY ? node + subject : subject,
            1,
            Integer::sum);
    return switch (refusal.kind()) {
      case UNKNOWN_HOST_KEY -> round == 1 && trust(endpoint, refusal);
      case KEY_LOCKED ->
          round <= MOST_QUESTIONS
              && hold(
                  Credentials.Kind.PASSPHRASE,
                  subject,
                  terminal.askSecret("Passphrase for " + subject + ":"));
      case SUDO_PASSWORD -> {
        if (round > 1 || lastPassword.isEmpty()) {
          lastPassword =
              round > MOST_QUESTIONS
                  ? Optional.empty()
                  : terminal.askSecret("sudo password for " + subject + ":");
        }
        yield hold(Credentials.Kind.SUDO_PASSWORD, subject, lastPassword);
      }
      case SHELL_SILENT -> {
        if (round == 1) {
          terminal.note(
              refusal.problem().problem()
                  + ". Waiting longer, in case it is slow. If this fails, check ~/.bashrc"
                  + " on the node.");
        }
        yield round == 1;
      }
      case ACCOUNT,
          CONFIGURATION,
          CHANGED_HOST_KEY,
          KEY_REFUSED,
          NO_SHELL,
          NO_SUDO,
          STARTING,
          TURNED_AWAY ->
          false;
    };
  }

  private boolean hold(Credentials.Kind kind, String subject, Optional<String> answer) {
    answer.ifPresent(value -> access.handover().hold(kind, subject, value));
    return answer.isPresent();
  }

  /**
   * Asks whether to trust a host key. Only the user or their SSH configuration can accept one;
   * {@code --yes} does not.
   */
  private boolean trust(Endpoint endpoint, Refusal refusal) {
    String shown = refusal.problem().problem() + ". " + refusal.problem().evidence();
    if (endpoint.knownHostsFiles().isEmpty()
        || !(endpoint.acceptsNewKeys() || terminal.agrees(shown + "\nTrust this key?"))) {
      return false;
    }
    try {
      KnownHostsFiles.trust(endpoint, refusal.subject());
      return true;
    } catch (IOException e) {
      throw new CannotContinue(
          "Cannot add the key to " + endpoint.knownHostsFiles().get(0),
          e.toString(),
          "Make the file writable.");
    }
  }
}
