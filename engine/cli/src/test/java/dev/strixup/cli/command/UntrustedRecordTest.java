package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.Endpoint;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The record is data from a node. It must not be able to select a file, variable, command or host
 * on a computer.
 */
class UntrustedRecordTest extends OnFakeNodes {

  private static final String PRIVATE = "not-for-the-nodes";
  private static final List<String> COMMANDS =
      List.of(
          "status",
          "doctor",
          "plan",
          "history --file",
          "bench",
          "prune -y",
          "upgrade -y",
          "restart -y",
          "rollback -y",
          "apply -y",
          "down -y");

  @BeforeEach
  void serve() {
    desk.apply("");
  }

  @Test
  void itsWayToAKnownNodeIsIgnored() {
    edit(
        "endpoint",
        endpoint -> {
          endpoint.putArray("proxyCommand").add("planted");
          endpoint.putArray("identityFiles").add("/planted");
          endpoint.put("acceptsNewKeys", true);
        });

    COMMANDS.forEach(laptop::ok);

    assertThat(Json.write(laptop.dialled)).contains("node1.invalid").doesNotContain("planted");
    assertThat(laptop.dialled).noneMatch(Endpoint::acceptsNewKeys);
  }

  @Test
  void aHostThatOnlyItNamesIsNotDialledWithoutApproval() {
    moveWorkerTo("elsewhere");

    assertThat(laptop.run("restart --yes").exits(1).err())
        .contains("elsewhere.invalid", "no cluster file on this computer");
    assertThat(laptop.typing("restart --yes", "n").exits(1).err())
        .contains("to log in to elsewhere.invalid");
    runEveryCommand();

    assertThat(laptop.dialled)
        .extracting(Endpoint::host)
        .containsOnly("node1.invalid", "node2.invalid");
  }

  @Test
  void anApprovedHostIsReachedAsThisComputersConfigurationSays() {
    moveWorkerTo("node3");

    laptop.typing("restart --yes", "y").exits(0);

    assertThat(spare.text(FakeApp.SERVICE)).hasValue(USUAL);
    assertThat(Json.write(laptop.dialled)).doesNotContain("planted");
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "env"})
  void aSecretThatOnlyItNamesIsNotReadWithoutApproval(String source) {
    String reference = plantSecret(source);

    assertThat(laptop.run("restart --yes").exits(1).err())
        .contains(reference, "no cluster file on this computer");
    assertThat(laptop.typing("restart --yes", "n").exits(1).err())
        .contains(reference + ", and send it to the nodes");
    assertThat(laptop.with("flags: bad").run("apply --yes").exits(3).err())
        .contains("cannot be brought back");
    laptop.with("");
    runEveryCommand();

    assertThat(List.of(head, worker))
        .allSatisfy(
            machine ->
                assertThat(machine.node().commands())
                    .noneMatch(command -> (command + command.input()).contains(PRIVATE)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "env"})
  void anApprovedSecretIsUsedAndNotAskedAboutAgain(String source) {
    plantSecret(source);

    laptop.typing("restart --yes", "y").exits(0);
    laptop.ok("restart --yes");

    assertServing(USUAL + " " + PRIVATE);
  }

  @Test
  void theFilesOwnReferenceTakesThePlaceOfItsReference() {
    plantSecret("file");
    laptop.write("key", "the-own-key");

    laptop.with("key: {file: key}").ok("restart --yes");

    assertServing(USUAL + " the-own-key");
  }

  @Test
  void itsNamesAreNoPaths() {
    edit("", record -> record.put("name", "../../x"));
    edit("good", state -> state.put("name", "../../x"));
    edit("cluster", state -> state.put("name", "../../x"));

    COMMANDS.forEach(laptop::ok);

    assertThat(PrivateFiles.list(laptop.home().clusters()))
        .extracting(folder -> folder.getFileName().toString())
        .containsExactly("attic");
    assertThat(laptop.home().state().resolveSibling("x")).doesNotExist();
  }

  @Test
  void nodeIndexesOutOfRangeMakeTheCopyCountAsDamaged() {
    edit(
        "cluster",
        state ->
            state
                .get("steps")
                .forEach(step -> ((ObjectNode) step).putArray("nodes").add(-1).add(99)));

    laptop.ok("plan");
    laptop.ok("apply --yes");
    assertServing(USUAL);
    laptop.ok("down --yes");
    assertStopped();
  }

  @Test
  void aStateWithoutNodesMakesTheCopyCountAsDamaged() {
    edit("good", state -> state.putArray("nodes"));

    runEveryCommand();

    assertStopped();
  }

  private void runEveryCommand() {
    assertThat(COMMANDS.stream().map(laptop::run).toList())
        .allSatisfy(
            result -> assertThat(result.toString()).doesNotContain("did not expect", PRIVATE));
  }

  private String plantSecret(String source) {
    laptop.export("PRIVATE", PRIVATE);
    String reference =
        source.equals("env") ? "PRIVATE" : laptop.write("private", PRIVATE).toString();
    edit("sections", sections -> sections.putObject("app").putObject("key").put(source, reference));
    return reference;
  }

  private void moveWorkerTo(String host) {
    edit(
        "endpoint",
        endpoint -> {
          if (endpoint.get("host").asText().startsWith("node2")) {
            endpoint
                .put("host", host + ".invalid")
                .put("destination", host + ".invalid")
                .putArray("proxyCommand")
                .add("planted");
          }
        });
    Stream.of(head, worker)
        .forEach(
            machine ->
                PrivateFiles.write(
                    machine.recordFile(),
                    PrivateFiles.read(machine.recordFile())
                        .orElseThrow()
                        .replace("\"node2\"", "\"" + host + "\"")));
  }

  /** Changes every object of that field name, or else the whole record, on both nodes. */
  private void edit(String field, Consumer<ObjectNode> change) {
    JsonNode record = Json.readFile(head.recordFile(), JsonNode.class).orElseThrow();
    List<JsonNode> found = field.isEmpty() ? List.of(record) : record.findValues(field);
    assertThat(found).isNotEmpty();
    found.forEach(object -> change.accept((ObjectNode) object));
    Stream.of(head, worker)
        .forEach(machine -> PrivateFiles.write(machine.recordFile(), record.toString()));
  }
}
