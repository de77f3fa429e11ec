package dev.strixup.host;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** The node has a key of its own for reaching the others. The private half never leaves it. */
@Component(service = Step.class)
public final class MakeSshKey implements Step<NoSettings> {
  static final String KEY = ".ssh/strixup_ed25519";
  private static final String PUBLIC_KEY = KEY + ".pub";
  private static final String HOST_KEYS = "/etc/ssh/ssh_host_*_key.pub";
  private static final Command HAS_KEY = Command.of("test", "-s", KEY);
  private static final Command CONNECTION = Command.of("printenv", "SSH_CONNECTION");

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.ssh-key", NoSettings.class)
        .after("host.packages")
        .needs(HostFacts.USER_NAME)
        .gives(HostFacts.SSH_IDENTITY)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    if (inspection.peers().isEmpty()) {
      return Finding.satisfied().fact(HostFacts.SSH_IDENTITY, "");
    }
    BatchRead batch =
        BatchRead.of(inspection.node(), List.of(PUBLIC_KEY, HOST_KEYS), HAS_KEY, CONNECTION);
    Optional<String> userKey = SshIdentity.publicKey(batch.text(PUBLIC_KEY));
    if (userKey.isEmpty() || !batch.output(HAS_KEY).ok()) {
      return Finding.drift(
              Change.of(
                  "Make the key ~/" + KEY, Command.script(MakeSshKey.class, "make-key.sh", KEY)))
          .warning(
              new Problem(
                  "strixup has no key here for SSH between the nodes, by which it copies weights",
                  "",
                  "apply makes one; it opens only the cluster's other nodes."));
    }
    // Read over the connection whose host key the controller has verified, so it can be pinned.
    Optional<String> hostKey =
        Stream.of("ed25519", "ecdsa", "rsa")
            .flatMap(
                type -> SshIdentity.publicKey(batch.text(HOST_KEYS.replace("*", type))).stream())
            .findFirst();
    if (hostKey.isEmpty()) {
      return Finding.needsOperator(
          "The node's public host key is not to be found, so its peers cannot pin it",
          "No readable " + HOST_KEYS,
          "Put the public half of sshd's host key there.");
    }
    String[] connection = batch.output(CONNECTION).text().split(" ");
    String port = connection.length == 4 && connection[3].matches("\\d+") ? connection[3] : "22";
    SshIdentity identity =
        new SshIdentity(inspection.fact(HostFacts.USER_NAME), port, userKey.get(), hostKey.get());
    return Finding.satisfied().fact(HostFacts.SSH_IDENTITY, identity.toFact());
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    return Removal.of(
        depth == Removal.Depth.PURGE && inspection.node().probe(HAS_KEY).ok()
            ? List.of(
                Change.of("Delete the key ~/" + KEY, Command.of("rm", "-f", "--", PUBLIC_KEY, KEY)))
            : List.of());
  }
}
