package dev.strixup.kernel.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Upgrade;
import dev.strixup.testkit.Program;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KernelSubjectTest {
  @ParameterizedTest
  @EnumSource
  void itTellsTheRunningKernelAndTheOneOnOffer(Rig.Kind kind) {
    Rig rig = Rig.of(kind);
    Machine machine = rig.machine();
    assertThat(new KernelSubject().versions(rig.scenario().inspection(0)))
        .isEqualTo(Map.of("kernel", machine.old));
    assertThat(rig.offered().versions()).isEqualTo(Map.of("kernel", machine.newer));
    assertThat(rig.offered().warnings()).hasSize(kind == Rig.Kind.FEDORA ? 1 : 0);
    assertThat(new KernelSubject().newer(rig.scenario().inspection(0), Upgrade.Part.IMAGE))
        .isEqualTo(Upgrade.NONE);
  }

  @ParameterizedTest
  @EnumSource
  void aKernelFromNoPackageIsLeftAlone(Rig.Kind kind) {
    Rig rig = Rig.of(kind);
    Machine machine = rig.machine();
    machine.node.state().put("running", "6.18.5-mine");
    assertThat(new KernelSubject().versions(rig.scenario().inspection(0))).isEmpty();
    assertLeftOut(rig, "not installed from a package");
  }

  @Test
  void aKernelThatIsKnownToBeBadIsNeverOffered() {
    Rig rig = Rig.of(Rig.Kind.FEDORA);
    Machine machine = rig.machine();
    machine.prints("offers.sh", "kernel-core 7.0.12-200.fc43\n");
    assertLeftOut(rig, "7.0.12-200.fc43.x86_64 is left out");
  }

  @Test
  void aKernelOfWhichOnePackageIsHeldIsLeftOut() {
    Rig rig = Rig.of(Rig.Kind.FEDORA);
    String refusal = "Argument 'kernel-6.19.2' matches only packages excluded by versionlock.";
    rig.machine().node.on("dnf", command -> Program.fails(1, refusal));
    assertLeftOut(rig, "dnf cannot install it");
    assertThat(rig.offered().warnings().get(0).evidence()).isEqualTo(refusal);
  }

  @Test
  void ownArgumentsThatWouldKeepAFailedBootWaitingAreWarnedOf() {
    Rig rig = Rig.of(Rig.Kind.FEDORA);
    rig.machine().node.state().put("4c-" + rig.machine().old, "ro panic=30 rd.timeout=0");
    assertThat(rig.offered().warnings().get(0).evidence()).endsWith(": rd.timeout=0");
  }

  @Test
  void anotherFlavourIsNoUpgrade() {
    Rig rig = Rig.of(Rig.Kind.DEBIAN);
    Machine machine = rig.machine();
    machine.prints("offers.sh", "linux-image-6.19.2+deb13-rt-amd64 6.19.2-1\n");
    assertThat(rig.offered()).isEqualTo(Upgrade.NONE);
  }

  @Test
  void withoutGrubThereIsNoWayBackAndSoNoUpgrade() {
    Rig rig = Rig.of(Rig.Kind.DEBIAN);
    Machine machine = rig.machine();
    machine.node.files().remove("/boot/grub/grub.cfg");
    assertLeftOut(rig, "GRUB cannot be told");
  }

  @ParameterizedTest
  @EnumSource
  void aFullBootPartitionIsFoundBeforehand(Rig.Kind kind) {
    Rig rig = Rig.of(kind);
    Machine machine = rig.machine();
    machine.prints("free-space.sh", "50000000\n");
    assertLeftOut(rig, "about 95 MiB in /boot, which has 48 MiB free");
  }

  @Test
  void lvmAndAPassphraseAreWarnedOf() {
    Rig rig = Rig.of(Rig.Kind.DEBIAN);
    Machine machine = rig.machine();
    machine.prints("grub-probe", "lvm\n");
    machine.node.file("/etc/crypttab", "root UUID=1f none luks\n");
    assertThat(rig.offered().versions()).isNotEmpty();
    assertThat(rig.offered().warnings())
        .satisfiesExactly(
            grub -> assertThat(grub.evidence()).contains("/boot/grub is on lvm"),
            disk -> assertThat(disk.problem()).contains("passphrase"));
  }

  @Test
  void btrfsIsWarnedOfUnlessGrubHasABlockOfItsOwn() {
    Rig rig = Rig.of(Rig.Kind.FEDORA);
    Machine machine = rig.machine();
    machine.node.file(DnfKeep.MAIN, "installonly_limit=0\n");
    machine.prints("grub2-probe", "btrfs\n");
    assertThat(rig.offered().warnings()).hasSize(1);
    machine.node.file("/boot/grub2/grubenv", "env_block=512+1\n");
    assertThat(rig.offered().warnings()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void silentRepositoriesDoNotPassForNothingNewer(Rig.Kind kind) {
    Rig rig = Rig.of(kind);
    Machine machine = rig.machine();
    machine.node.on("offers.sh", command -> Program.fails(69, "Could not resolve host"));
    assertThatThrownBy(rig::offered).hasMessageContaining("No package repository answers");
  }

  private static void assertLeftOut(Rig rig, String why) {
    assertThat(rig.offered().versions()).isEmpty();
    assertThat(rig.offered().warnings().get(0).problem()).contains(why);
  }
}
