package dev.strixup.host;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.testkit.StepContract;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SshBetweenNodesTest {
  private static final String AUTHORIZED = ".ssh/authorized_keys";
  private static final String LAPTOP = "ssh-ed25519 LAPTOP me@laptop";

  @TestFactory
  Stream<DynamicTest> makingTheKeyKeepsTheContract() {
    return StepContract.of(() -> keyless(2));
  }

  @TestFactory
  Stream<DynamicTest> trustingKeepsTheContract() {
    return StepContract.of(() -> addressed(new TrustPeers(), 3));
  }

  @TestFactory
  Stream<DynamicTest> theProofKeepsTheContract() {
    return StepContract.of(() -> addressed(new ProveSsh(), 2));
  }

  @Test
  void onlyPublicKeysLeaveTheNode() {
    Scenario<NoSettings> scenario = keyless(2);

    assertThat(((Finding.Satisfied) scenario.converge().get(0)).facts().values())
        .containsExactly("ops,2222,ssh-ed25519 USER,ssh-ed25519 HOST");
    assertThat(scenario.node(0).commands())
        .filteredOn(command -> command.arguments().get(0).matches("cat|read-file.sh"))
        .isEmpty();
  }

  @Test
  void aSingleNodeGetsNoKey() {
    Scenario<NoSettings> scenario = keyless(1);
    scenario.converge();

    assertThat(scenario.applied()).isEmpty();
  }

  @TestFactory
  Stream<DynamicTest> replacingTheKeyKeepsTheContract() {
    return StepContract.of(() -> pinning(2, "HOST", "GONE"));
  }

  @ParameterizedTest
  @CsvSource({"2, HOST, GONE", "3, HOST, GONE", "2, HOST, HOST"})
  void aKeyThatAFormerPeerMayAcceptWorksUntilThePeersAcceptTheNext(
      int nodes, String first, String second) {
    Scenario<NoSettings> making = pinning(nodes, first, second);
    Map<String, String> before = Map.copyOf(making.node(0).files());
    String identity =
        ((Finding.Satisfied) making.converge().get(0)).facts().get(HostFacts.SSH_IDENTITY);
    assertThat(making.node(0).files()).containsAllEntriesOf(before);

    Scenario<NoSettings> trust =
        addressed(new TrustPeers(), nodes).fact(0, HostFacts.SSH_IDENTITY, identity);
    trust.converge();
    assertThat(trust.node(1).files().get(AUTHORIZED))
        .contains("\"192.168.100.1\" ssh-ed25519 USER ", "\"192.168.100.1\" ssh-ed25519 FORMER ");

    Scenario<NoSettings> proof =
        addressed(new ProveSsh(), nodes).fact(0, HostFacts.SSH_IDENTITY, identity);
    FakeNode node = proof.node(0);
    making.node(0).files().forEach(node::file);
    node.on("mv", Hosts.doing(words -> node.file(words.get(4), node.files().remove(words.get(3)))))
        .on("make-key.sh", Hosts.doing(words -> node.file(words.get(1) + ".pub", "USER")));
    assertThat(proof.converge()).allMatch(Finding.Satisfied.class::isInstance);
    assertThat(node.files()).containsEntry(MakeSshKey.KEY, "PRIVATE");
    assertThat(node.files().toString()).doesNotContain("FORMER", "_next");

    trust.fact(0, HostFacts.SSH_IDENTITY, identity.replace(",ssh-ed25519 FORMER", ""));
    assertThat(trust.inspect(1)).isInstanceOf(Finding.Satisfied.class);
    trust.remove(Removal.Depth.PURGE);
    assertThat(trust.node(1).files()).containsEntry(AUTHORIZED, LAPTOP + "\n");
  }

  @Test
  void theLastNodeLosesItsKeyInAnApplyAndAWatchOnlyWarnsOfIt() {
    assertThat(((Finding.Satisfied) pinning(1, "HOST").repairing().inspect(0)).warnings())
        .hasSize(1);

    Scenario<NoSettings> scenario = pinning(1, "HOST");
    scenario.converge();
    assertThat(scenario.node(0).files().values()).noneMatch(text -> text.contains("FORMER"));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void theKeyStaysWhilePeersOnlyJoin(int nodes) {
    Scenario<NoSettings> scenario = pinning(nodes, "HOST", "HOST");
    scenario.converge();

    assertThat(scenario.applied()).isEmpty();
  }

  @Test
  void purgeDeletesBothHalvesOfTheKey() {
    Scenario<NoSettings> scenario = keyless(2);
    scenario.converge();
    scenario.remove(Removal.Depth.PURGE);

    assertThat(scenario.node(0).files().keySet()).noneMatch(path -> path.contains("strixup"));
  }

  @Test
  void peersGetInFromTheirFabricAddressesAndAreKnownByPinnedKeys() {
    Scenario<NoSettings> scenario = addressed(new TrustPeers(), 3);
    scenario.converge();

    FakeNode second = scenario.node(1);
    assertThat(second.files().get(AUTHORIZED).lines())
        .containsExactly(
            LAPTOP,
            "from=\"192.168.100.1\" ssh-ed25519 USER0 strixup-peer",
            "from=\"192.168.100.3\" ssh-ed25519 USER2 strixup-peer");
    assertThat(second.files().get("/etc/ssh/strixup_known_hosts"))
        .contains("strixup-192.168.100.1 ssh-ed25519 HOST0\n");
    assertThat(second.files().get(TrustPeers.CONFIG))
        .contains(
            "Match host 192.168.100.1 localuser ops\n  User user0\n", "StrictHostKeyChecking yes");
  }

  @Test
  void aReinstalledPeersOldKeyIsShutOut() {
    Scenario<NoSettings> scenario = addressed(new TrustPeers(), 2);
    scenario.converge();
    scenario
        .fact(1, HostFacts.SSH_IDENTITY, "ops,22,ssh-ed25519 NEW,ssh-ed25519 NEWHOST")
        .converge();

    assertThat(scenario.node(0).files().get(AUTHORIZED))
        .contains(LAPTOP, "NEW")
        .doesNotContain("USER1");
  }

  @Test
  void purgeLeavesTheUsersOwnKeys() {
    Scenario<NoSettings> scenario = addressed(new TrustPeers(), 2);
    scenario.converge();
    scenario.remove(Removal.Depth.PURGE);

    assertThat(scenario.node(0).files()).containsEntry(AUTHORIZED, LAPTOP + "\n");
    assertThat(scenario.node(0).files().keySet()).noneMatch(path -> path.contains("strixup"));
  }

  @Test
  void aRefusedLoginIsReportedWithSshsWords() {
    Scenario<NoSettings> scenario = addressed(new ProveSsh(), 3);
    scenario.node(2).on("ssh", command -> Program.fails(255, "Permission denied (publickey)."));

    assertThat(scenario.inspect(2))
        .isInstanceOf(Finding.NeedsOperator.class)
        .asString()
        .contains("SSH to node1", "192.168.100.1", "Permission denied");
  }

  @Test
  void withoutAFabricNothingIsSetUpAndTheRunSaysSo() {
    Scenario<NoSettings> trust = Hosts.of(new TrustPeers(), 2).fact(HostFacts.SSH_IDENTITY, "");
    assertThat(((Finding.Satisfied) trust.inspect(0)).facts())
        .containsEntry(HostFacts.SSH_TRUSTED, "false");

    Scenario<NoSettings> proof = Hosts.of(new ProveSsh(), 2).fact(HostFacts.SSH_TRUSTED, "false");
    assertThat(((Finding.Satisfied) proof.inspect(0)).notes())
        .singleElement()
        .asString()
        .contains("not set up");
  }

  @Property(seed = "1", tries = 200)
  void aKeysCommentNeverReachesAnotherNode(@ForAll String comment) {
    assertThat(SshIdentity.publicKey("ssh-ed25519 AAAA " + comment).orElse("ssh-ed25519 AAAA"))
        .isEqualTo("ssh-ed25519 AAAA");
  }

  /** Nodes that have a key, and have pinned these host keys of their peers. */
  private static Scenario<NoSettings> pinning(int nodes, String... hostKeys) {
    String known =
        Stream.of(hostKeys).map(key -> "strixup-peer ssh-ed25519 " + key + "\n").collect(joining());
    return keyless(nodes)
        .fact(HostFacts.HOST_KEY, "ssh-ed25519 HOST")
        .eachNode(
            node ->
                node.file(MakeSshKey.KEY, "FORMER")
                    .file(MakeSshKey.KEY + ".pub", "ssh-ed25519 FORMER strixup\n")
                    .file(TrustPeers.KNOWN_HOSTS, "# A heading\n" + known));
  }

  private static Scenario<NoSettings> keyless(int nodes) {
    return Hosts.of(new MakeSshKey(), nodes)
        .eachNode(
            node ->
                node.file("/etc/ssh/ssh_host_rsa_key.pub", "ssh-rsa OLD root@halo\n")
                    .file("/etc/ssh/ssh_host_ed25519_key.pub", "ssh-ed25519 HOST root@halo\n")
                    .on("printenv", command -> Program.prints("10.0.0.9 50000 10.0.0.1 2222\n"))
                    .on(
                        "make-key.sh",
                        Hosts.doing(
                            words ->
                                node.file(words.get(1), "PRIVATE")
                                    .file(words.get(1) + ".pub", "ssh-ed25519 USER strixup\n"))));
  }

  private static Scenario<NoSettings> addressed(Step<NoSettings> step, int nodes) {
    Scenario<NoSettings> scenario = Hosts.of(step, nodes).fact(HostFacts.SSH_TRUSTED, "true");
    return scenario.eachNode(
        node -> {
          int i = node.index();
          node.file(AUTHORIZED, LAPTOP).on("ssh", Hosts.doing(words -> {}));
          scenario
              .fact(i, HostFacts.FABRIC_ADDRESS, "192.168.100." + (i + 1))
              .fact(
                  i,
                  HostFacts.SSH_IDENTITY,
                  "user%1$d,22,ssh-ed25519 USER%1$d,ssh-ed25519 HOST%1$d".formatted(i));
        });
  }
}
