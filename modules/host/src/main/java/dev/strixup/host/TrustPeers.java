package dev.strixup.host;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Diff;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Pins the peers' host keys, and authorizes their user keys from their fabric addresses. */
@Component(service = Step.class)
public final class TrustPeers implements Step<NoSettings> {
  static final String CONFIG = "/etc/ssh/ssh_config.d/40-strixup.conf";
  static final String KNOWN_HOSTS = "/etc/ssh/strixup_known_hosts";
  private static final String AUTHORIZED_KEYS = ".ssh/authorized_keys";
  private static final String MARK = " strixup-peer";
  private static final String FORMER_MARK = " former" + MARK;
  private static final String HEADING = "# Written by strixup, which replaces any edits.\n";

  private record Peer(String address, SshIdentity identity) {
    Stream<String> authorizedKeys() {
      return Stream.concat(
              Stream.of(identity.userKey() + MARK),
              identity.formerKey().map(key -> key + FORMER_MARK).stream())
          .map(key -> "from=\"%s\" %s".formatted(address, key));
    }
  }

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.ssh-trust", NoSettings.class)
        .needs(HostFacts.USER_NAME, HostFacts.SSH_IDENTITY)
        .uses(HostFacts.FABRIC_ADDRESS)
        .gives(HostFacts.SSH_TRUSTED)
        .may("Let the nodes log in to each other as your user, over the fabric")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    List<Peer> peers =
        inspection.peers().stream().flatMap(node -> peer(inspection, node).stream()).toList();
    // A single node may have had peers before, and their keys must be removed.
    List<Change> withdrawals =
        inspection.peers().isEmpty() ? withdraw(inspection.node()) : List.of();
    if (!withdrawals.isEmpty()) {
      return Finding.drift(withdrawals);
    }
    if (peers.isEmpty()) {
      return Finding.satisfied().fact(HostFacts.SSH_TRUSTED, "false");
    }
    BatchRead batch =
        BatchRead.of(inspection.node(), List.of(CONFIG, KNOWN_HOSTS, AUTHORIZED_KEYS));
    List<Change> changes = new ArrayList<>();
    batch.drift(knownHosts(peers)).ifPresent(changes::add);
    batch.drift(config(peers, inspection.fact(HostFacts.USER_NAME))).ifPresent(changes::add);
    List<String> keys = peers.stream().flatMap(Peer::authorizedKeys).toList();
    authorize(batch, keys, "Authorize the other nodes' keys").ifPresent(changes::add);
    return changes.isEmpty()
        ? Finding.satisfied().fact(HostFacts.SSH_TRUSTED, "true")
        : Finding.drift(changes)
            .warning(
                new Problem(
                    "SSH between the nodes, which strixup uses to copy weights, does not match"
                        + " the cluster file",
                    "",
                    "apply pins the other nodes' host keys and authorizes their user keys."));
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    return Removal.of(depth == Removal.Depth.PURGE ? withdraw(inspection.node()) : List.of());
  }

  private static List<Change> withdraw(Node node) {
    BatchRead batch = BatchRead.of(node, List.of(CONFIG, KNOWN_HOSTS, AUTHORIZED_KEYS));
    List<Change> changes = new ArrayList<>();
    authorize(batch, List.of(), "Revoke the other nodes' keys").ifPresent(changes::add);
    Stream.of(CONFIG, KNOWN_HOSTS)
        .filter(path -> batch.file(path).isPresent())
        .forEach(path -> changes.add(Change.of("Delete " + path, NodeFiles.ROOT.delete(path))));
    return changes;
  }

  private static Optional<Peer> peer(Inspection<?> inspection, Node node) {
    return inspection
        .findFact(node, HostFacts.FABRIC_ADDRESS)
        .flatMap(
            address ->
                inspection
                    .findFact(node, HostFacts.SSH_IDENTITY)
                    .map(fact -> new Peer(address, SshIdentity.fromFact(fact))));
  }

  /** Replaces the marked lines of authorized_keys; the user's own lines stay as they are. */
  private static Optional<Change> authorize(BatchRead batch, List<String> keys, String summary) {
    List<String> marked =
        batch.text(AUTHORIZED_KEYS).lines().filter(line -> line.endsWith(MARK)).toList();
    // A former key is harmless once its node has destroyed it, so its line can stay until the next
    // rewrite.
    Predicate<String> counts =
        line -> keys.isEmpty() || keys.contains(line) || !line.endsWith(FORMER_MARK);
    if (marked.stream().filter(counts).toList().equals(keys)) {
      return Optional.empty();
    }
    Change.Action rewrite =
        shell -> {
          // Read the file again and fail on errors: mistaking it for empty would lock the user out.
          Stream<String> others =
              NodeFiles.USER
                  .read(shell, AUTHORIZED_KEYS)
                  .orElse("")
                  .lines()
                  .filter(line -> !line.endsWith(MARK));
          String text =
              Stream.concat(others, keys.stream()).map(line -> line + "\n").collect(joining());
          shell.run(NodeFiles.USER.write(AUTHORIZED_KEYS, "600", text));
        };
    return Optional.of(Change.of(summary, rewrite).withDiff(Diff.of(marked, keys)));
  }

  /** Returns the peers' host keys that are currently pinned on the node. */
  static List<String> pinnedKeys(BatchRead batch) {
    return batch
        .text(KNOWN_HOSTS)
        .lines()
        .filter(line -> line.startsWith("strixup-"))
        .map(line -> line.substring(line.indexOf(' ') + 1))
        .toList();
  }

  private static ManagedFile knownHosts(List<Peer> peers) {
    return ManagedFile.system(
        KNOWN_HOSTS,
        peers.stream()
            .map(peer -> "strixup-" + peer.address + " " + peer.identity.hostKey() + "\n")
            .collect(joining("", HEADING, "")));
  }

  private static ManagedFile config(List<Peer> peers, String user) {
    return ManagedFile.system(
        CONFIG, peers.stream().map(peer -> block(peer, user)).collect(joining("", HEADING, "")));
  }

  private static String block(Peer peer, String user) {
    return """
        Match host %1$s localuser %2$s
          User %3$s
          Port %4$s
          IdentityFile ~/%5$s
          HostKeyAlias strixup-%1$s
          UserKnownHostsFile %6$s
          StrictHostKeyChecking yes
          UpdateHostKeys no
        """
        .formatted(
            peer.address,
            user,
            peer.identity.user(),
            peer.identity.port(),
            MakeSshKey.KEY,
            KNOWN_HOSTS);
  }
}
