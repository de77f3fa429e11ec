package dev.strixup.host;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that each node can log in to the next without a password, which tests every key and every
 * sshd once. A key that is due for replacement is replaced first, because the peers already accept
 * the next key.
 */
@Component(service = Step.class)
public final class ProveSsh implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.ssh", NoSettings.class)
        .needs(HostFacts.SSH_TRUSTED)
        .uses(HostFacts.SSH_IDENTITY, HostFacts.FABRIC_ADDRESS, HostFacts.FABRIC_WORKS)
        .gives(HostFacts.SSH_CONFIG)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Finding.Satisfied satisfied = Finding.satisfied().fact(HostFacts.SSH_CONFIG, TrustPeers.CONFIG);
    Node next = inspection.nodes().get((inspection.node().index() + 1) % inspection.nodes().size());
    if (inspection.peers().isEmpty()) {
      return satisfied;
    }
    if (!Boolean.parseBoolean(inspection.fact(HostFacts.SSH_TRUSTED))) {
      return satisfied.note(
          "SSH between the nodes is not set up, as they have no fabric addresses.");
    }
    Optional<Finding> replacement =
        inspection
            .findFact(inspection.node(), HostFacts.SSH_IDENTITY)
            .flatMap(fact -> SshIdentity.fromFact(fact).formerKey())
            .flatMap(former -> MakeSshKey.replacement(inspection.node()));
    if (replacement.isPresent()) {
      return replacement.get();
    }
    Command login =
        Command.of("ssh", "-n", "-F", TrustPeers.CONFIG)
            .with("-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "ConnectTimeout=60")
            .with(inspection.fact(next, HostFacts.FABRIC_ADDRESS), "true");
    Output output = inspection.node().probe(login);
    return output.ok()
        ? satisfied
        : Finding.needsOperator(
            "SSH to " + next.name() + " over the fabric fails, though the keys are in place",
            "$ " + login + "\n" + output.tail(),
            ("Check that sshd on %s listens on the fabric address and reads ~/.ssh/authorized_keys;"
                    + " its journal shows why it refuses a key.")
                .formatted(next.name()));
  }
}
