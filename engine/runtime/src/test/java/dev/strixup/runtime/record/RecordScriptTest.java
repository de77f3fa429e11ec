package dev.strixup.runtime.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.fake.NodeScripts;
import dev.strixup.runtime.nodes.NodeLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The real {@code record.sh}, in a temporary folder. */
class RecordScriptTest {
  private static final int DENIED = 199;

  private final NodeScripts node = new NodeScripts();
  private final Path folder = node.path(NodeLock.RECORD_FOLDER);

  @AfterEach
  void cleanUp() {
    node.delete();
  }

  @Test
  void lookingAtAndRenewingOnAFreshNodeLeavesNothing() {
    assertThat(node.look()).hasSize(5).startsWith("-").endsWith("-", "-", "-");
    assertThat(exit("renew", "A")).isZero();

    assertThat(List.of(node.path("/var"), node.path("/run"))).noneMatch(Files::exists);
  }

  @Test
  void aRecordIsWrittenWholeAndOnlyItsGroupMayReadIt() throws IOException {
    String text = "{\"flags\":\"$(touch x) `id` %s \\\\ ü\"}";
    node.seize("A");
    node.record(text, "write", "A", "ops@node1:22");

    assertThat(node.record("", "read", "record.json").stdout()).isEqualTo(text);
    assertThat(node.look()).startsWith("A").endsWith(Checksum.of(text), "-", "ops@node1:22");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve("record.json"))))
        .isEqualTo("rw-r-----");
  }

  @Test
  void ofTwoRunsThatSawTheSameOnlyTheFirstGetsTheLease() {
    assertThat(exit("take", "A", "-", "-")).isZero();
    assertThat(exit("take", "B", "-", "-")).isEqualTo(DENIED);
    assertThat(exit("take", "A", "-", "-")).isZero();

    assertThat(node.holder()).isEqualTo("A");
  }

  @Test
  void aRunThatSawAnOlderRecordDoesNotGetTheLease() {
    writeAs("A");
    exit("release", "A");

    assertThat(exit("take", "B", "-", "-")).isEqualTo(DENIED);
    assertThat(exit("take", "B", "-", Checksum.of("by A"))).isZero();
  }

  @Test
  void aRunThatHasLostTheLeaseCanChangeNothing() {
    writeAs("A");
    node.seize("B");
    Map<String, String> before = node.snapshot();

    assertThat(node.record("late", "write", "A", "self").exitCode()).isEqualTo(DENIED);
    Stream.of("renew", "release", "remove").forEach(verb -> exit(verb, "A"));

    assertThat(node.snapshot()).isEqualTo(before);
  }

  @Test
  void theLeaseAgesWithTheUptimeUntilItIsRenewed() {
    node.seize("A");
    node.pass(Duration.ofSeconds(1_000));
    assertThat(age()).isBetween(1_000, 1_050);

    exit("renew", "A");
    assertThat(age()).isLessThan(50);
  }

  @Test
  void afterARebootTheLeaseCountsFromTheStartOfInit() {
    node.pass(Duration.ofDays(1));
    node.seize("A");
    node.reboot();
    node.pass(Duration.ofSeconds(1_000));
    PrivateFiles.write(node.path("/proc/1/stat"), "1 (systemd) S" + " 0".repeat(18) + " 30000 0\n");

    assertThat(node.holder()).isEqualTo("A");
    assertThat(age()).isBetween(700, 750);
  }

  @Test
  void aReleasedLeaseDoesNotComeBackWithARebootOrALateRenewal() {
    writeAs("A");
    exit("release", "A");
    exit("renew", "A");
    node.reboot();

    assertThat(node.holder()).isEqualTo("-");
    assertThat(folder.resolve("record.json")).hasContent("by A");
  }

  @Test
  void aDiskThatTakesNoFileStillAllowsALeaseAndKeepsTheOldRecord() throws IOException {
    writeAs("A");
    for (String draft : List.of("holder.new", "record.json.new")) {
      Files.createDirectory(folder.resolve(draft));
    }

    node.seize("B");
    assertThat(node.record("by B", "write", "B", "self").ok()).isFalse();

    assertThat(node.holder()).isEqualTo("B");
    assertThat(folder.resolve("record.json")).hasContent("by A");
  }

  @Test
  void resultsLieOnlyBesideARecordAndGoWithIt() {
    node.record("early", "write-results");
    assertThat(folder).doesNotExist();

    writeAs("A");
    node.record("results", "write-results");
    assertThat(node.look()).contains(Checksum.of("results"));

    exit("remove", "A");
    assertThat(node.snapshot()).isEmpty();
  }

  private void writeAs(String run) {
    node.seize(run);
    assertThat(node.record("by " + run, "write", run, "self").ok()).isTrue();
  }

  private int age() {
    return Integer.parseInt(node.look().get(1));
  }

  private int exit(String... words) {
    return node.record("", words).exitCode();
  }
}
