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
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * The node has a key of its own for reaching the others. The private half never leaves it. The key
 * is replaced when a peer leaves, since that peer may be out of reach and still accept it.
 */
@Component(service = Step.class)
public final class MakeSshKey implements Step<NoSettings> {
  static final String KEY = ".ssh/strixup_ed25519";
  private static final String PUBLIC_KEY = KEY + ".pub";
  private static final Command DELETE = Command.of("rm", "-f", "--", PUBLIC_KEY, KEY);
  private static final Command MAKE = Command.script(MakeSshKey.class, "make-key.sh", KEY);
  private static final Command HAS_KEY = Command.of("test", "-s", KEY);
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
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      List<Change> deletion = removal(inspection, Removal.Depth.PURGE).changes();
      return deletion.isEmpty()
          ? Finding.satisfied().fact(HostFacts.SSH_IDENTITY, "")
          : Finding.drift(deletion).warning(FORMER_PEER);
    }
    BatchRead batch =
        BatchRead.of(
            inspection.node(),
            List.of(PUBLIC_KEY, SshIdentity.HOST_KEYS, TrustPeers.KNOWN_HOSTS),
            HAS_KEY,
            CONNECTION);
    if (hasLostAPeer(inspection, batch)) {
      // The list of peers goes after the key, so that an interrupted change is still due.
      Command forget = NodeFiles.ROOT.delete(TrustPeers.KNOWN_HOSTS);
      return Finding.drift(Change.of("Replace the key ~/" + KEY, DELETE, MAKE, forget))
          .warning(FORMER_PEER);
    }
    Optional<String> userKey = SshIdentity.publicKey(batch.text(PUBLIC_KEY));
    if (userKey.isEmpty() || !batch.output(HAS_KEY).ok()) {
      return Finding.drift(Change.of("Make the key ~/" + KEY, MAKE))
          .warning(
              new Problem(
                  "strixup has no key here for SSH between the nodes, by which it copies weights",
                  "",
                  "apply makes one; it opens only the cluster's other nodes."));
    }
    // Read over the connection whose host key the controller has verified, so it can be pinned.
    Optional<String> hostKey = SshIdentity.hostKey(batch);
    if (hostKey.isEmpty()) {
      return Finding.needsOperator(
          "The node's public host key is not to be found, so its peers cannot pin it",
          "No readable " + SshIdentity.HOST_KEYS,
          "Put the public half of sshd's host key there.");
    }
    String[] connection = batch.output(CONNECTION).text().split(" ");
    String port = connection.length == 4 && connection[3].matches("\\d+") ? connection[3] : "22";
    SshIdentity identity =
        new SshIdentity(inspection.fact(HostFacts.USER_NAME), port, userKey.get(), hostKey.get());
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

  /** Each peer accounts for one pinned key, since machines that were cloned share theirs. */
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
