package dev.strixup.host;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Gives the node its own SSH key for reaching the other nodes. The private key never leaves the
 * node. The key is replaced when a peer leaves the cluster, because that peer may be unreachable
 * and still accept it.
 *
 * <p>A controller that is itself a node may reach its peers with this key, so the key must work at
 * all times. This step therefore only creates the next key. {@link TrustPeers} authorizes both
 * keys, and {@link ProveSsh} then applies the {@link #replacement}.
 */
@Component(service = Step.class)
public final class MakeSshKey implements Step<NoSettings> {
  static final String KEY = ".ssh/strixup_ed25519";
  private static final String PUBLIC_KEY = KEY + ".pub";
  private static final String NEXT_KEY = KEY + "_next";
  private static final String NEXT_PUBLIC_KEY = NEXT_KEY + ".pub";
  private static final Command DELETE =
      Command.of("rm", "-f", "--", NEXT_PUBLIC_KEY, NEXT_KEY, PUBLIC_KEY, KEY);
  private static final Command MAKE = Command.script(MakeSshKey.class, "make-key.sh", KEY);
  private static final Command HAS_KEY = Command.of("test", "-s", KEY);
  private static final Command HAS_NEXT_KEY = Command.of("test", "-s", NEXT_KEY);
  private static final Command CONNECTION = Command.of("printenv", "SSH_CONNECTION");

  private static final Problem FORMER_PEER =
      new Problem(
          "A machine that has left the cluster may still accept this node's SSH key",
          "",
          "apply withdraws the key.");

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.ssh-key", NoSettings.class)
        .after("host.packages")
        .needs(HostFacts.USER_NAME)
        .uses(HostFacts.HOST_KEY)
        .gives(HostFacts.SSH_IDENTITY)
        .may("Create an SSH key for reaching the other nodes")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      List<Change> deletion = removal(inspection, Removal.Depth.PURGE).changes();
      Finding.Satisfied alone = Finding.satisfied().fact(HostFacts.SSH_IDENTITY, "");
      if (deletion.isEmpty()) {
        return alone;
      }
      // Earlier releases left the key on the last node. A watch does not need to repair that.
      return inspection.repairing()
          ? alone.warning(FORMER_PEER)
          : Finding.drift(deletion).warning(FORMER_PEER);
    }
    BatchRead batch =
        BatchRead.of(
            inspection.node(),
            List.of(PUBLIC_KEY, NEXT_PUBLIC_KEY, SshIdentity.HOST_KEYS, TrustPeers.KNOWN_HOSTS),
            HAS_KEY,
            HAS_NEXT_KEY,
            CONNECTION);
    Optional<String> userKey = SshIdentity.publicKey(batch.text(PUBLIC_KEY));
    if (userKey.isEmpty() || !batch.output(HAS_KEY).ok()) {
      return Finding.drift(Change.of("Make the key ~/" + KEY, MAKE))
          .warning(
              new Problem(
                  "strixup has no key here for SSH between the nodes, which it uses"
                      + " to copy weights",
                  "",
                  "apply creates one. Only the cluster's other nodes accept it."));
    }
    boolean replacing = batch.output(HAS_NEXT_KEY).ok();
    Optional<String> nextKey =
        SshIdentity.publicKey(batch.text(NEXT_PUBLIC_KEY)).filter(key -> replacing);
    if (nextKey.isEmpty() && (replacing || hasLostAPeer(inspection, batch))) {
      Command make = Command.script(MakeSshKey.class, "make-key.sh", NEXT_KEY);
      return Finding.drift(Change.of("Make a key to replace ~/" + KEY, make)).warning(FORMER_PEER);
    }
    // The host key is read over a connection that the controller has verified, so it is safe to
    // pin.
    Optional<String> hostKey = SshIdentity.hostKey(batch);
    if (hostKey.isEmpty()) {
      return Finding.needsOperator(
          "The node's public host key was not found, so its peers cannot pin it",
          "No readable " + SshIdentity.HOST_KEYS,
          "Put sshd's public host key there.");
    }
    String[] connection = batch.output(CONNECTION).text().split(" ");
    String port = connection.length == 4 && connection[3].matches("\\d+") ? connection[3] : "22";
    SshIdentity identity =
        new SshIdentity(
            inspection.fact(HostFacts.USER_NAME),
            port,
            nextKey.orElse(userKey.get()),
            hostKey.get(),
            userKey.filter(key -> replacing));
    return Finding.satisfied().fact(HostFacts.SSH_IDENTITY, identity.toFact());
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    return Removal.of(
        depth == Removal.Depth.PURGE && inspection.node().probe(HAS_KEY).ok()
            ? List.of(Change.of("Delete the key ~/" + KEY, DELETE))
            : List.of());
  }

  /** Returns the drift that replaces the current key with the next key, if the node has one. */
  static Optional<Finding> replacement(Node node) {
    if (!node.probe(HAS_NEXT_KEY).ok()) {
      return Optional.empty();
    }
    // The public keys are deleted first, so that an interruption cannot leave a mismatched pair.
    Change replace =
        Change.of(
            "Replace the key ~/" + KEY,
            Command.of("rm", "-f", "--", PUBLIC_KEY, NEXT_PUBLIC_KEY),
            Command.of("mv", "-f", "--", NEXT_KEY, KEY),
            MAKE);
    return Optional.of(Finding.drift(replace).warning(FORMER_PEER));
  }

  /** Each peer accounts for one pinned key, because cloned machines have the same host key. */
  private static boolean hasLostAPeer(Inspection<?> inspection, BatchRead batch) {
    List<String> pinned = new ArrayList<>(TrustPeers.pinnedKeys(batch));
    for (Node peer : inspection.peers()) {
      Optional<String> hostKey = inspection.findFact(peer, HostFacts.HOST_KEY);
      if (hostKey.isEmpty()) {
        return false;
      }
      pinned.remove(hostKey.get());
    }
    return !pinned.isEmpty();
  }
}
