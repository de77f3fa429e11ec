package dev.strixup.host;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.Version;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Checks that strixup supports the node's operating system. Every change waits for this check. */
@Component(service = Step.class)
public final class CheckSystem implements Step<NoSettings> {
  static final Rules SYSTEMS = Rules.load(CheckSystem.class, "systems.json");

  private static final String VERSION_CHECK = "os-version";
  private static final String OSTREE = "/run/ostree-booted";
  private static final String SYSTEMD = "/run/systemd/system";
  private static final String UDEV_QUEUE = "/run/udev/queue";
  private static final String UPTIME = "/proc/uptime";
  private static final int LONGEST_BOOT_SECONDS = 300;
  private static final Command USER_NAME = Command.of("id", "-un");
  private static final Command UID = Command.of("id", "-u");
  private static final String INSTALL = "Install Fedora 43, Workstation or Server, on the node.";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.system", NoSettings.class)
        .preflight()
        .gives(HostFacts.USER_NAME, HostFacts.UID, HostFacts.PACKAGE_TOOL, HostFacts.HOST_KEY)
        .checks(VERSION_CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    BatchRead batch =
        BatchRead.of(
            inspection.node(),
            List.of(OsRelease.PATH, OSTREE, SYSTEMD, UDEV_QUEUE, UPTIME, SshIdentity.HOST_KEYS),
            USER_NAME,
            UID);
    if (driversAreLoading(batch)) {
      return Finding.waiting("The node is still starting its devices");
    }
    OsRelease os = OsRelease.parse(batch.text(OsRelease.PATH));
    Checklist checklist = new Checklist(inspection);

    Optional<Packages> packages = os.packages();
    if (packages.isEmpty()) {
      checklist.fail(
          new Problem(
              "The node runs " + os.name() + ", not Fedora, Debian or Ubuntu",
              OsRelease.PATH + ": ID=" + os.id(),
              INSTALL));
    } else {
      checklist.fact(HostFacts.PACKAGE_TOOL, packages.get().tool());
      checkVersion(os, checklist);
    }
    if (batch.file(OSTREE).isPresent()) {
      checklist.fail(
          new Problem(
              os.name() + " is an rpm-ostree system, whose packages strixup cannot manage",
              OSTREE + " exists",
              INSTALL));
    }
    if (batch.file(SYSTEMD).isEmpty()) {
      checklist.fail(
          new Problem("The node was not booted with systemd", SYSTEMD + " is absent", INSTALL));
    }

    String user = batch.read(USER_NAME).strip();
    // The name goes into limits.d and ssh_config, neither of which can quote everything.
    if (!user.matches("\\w[\\w.@-]*")) {
      checklist.fail(
          new Problem(
              "The user name \"" + user + "\" cannot be written into configuration files",
              "",
              "Log in as a user whose name has only letters, digits and . _ - @"));
    }
    checklist.fact(HostFacts.USER_NAME, user);
    checklist.fact(HostFacts.UID, batch.read(UID).strip());
    checklist.fact(HostFacts.HOST_KEY, SshIdentity.hostKey(batch).orElse(""));
    return checklist.finding();
  }

  /**
   * The SSH server may answer before the card's drivers are loaded. Later steps would then conclude
   * that there is no card.
   */
  private static boolean driversAreLoading(BatchRead batch) {
    String seconds = batch.text(UPTIME).split("\\.", 2)[0];
    return batch.file(UDEV_QUEUE).isPresent()
        && seconds.matches("\\d{1,9}")
        && Integer.parseInt(seconds) < LONGEST_BOOT_SECONDS;
  }

  private static void checkVersion(OsRelease os, Checklist checklist) {
    Optional<String> oldest =
        SYSTEMS.objects("oldest").stream()
            .filter(system -> system.text("id").equals(os.id()))
            .map(system -> system.text("version"))
            .findFirst();
    if (oldest.isEmpty()) {
      checklist.warn(
          new Problem(
              os.name() + " is treated as the system it derives from",
              OsRelease.PATH + ": ID_LIKE=" + String.join(" ", os.like()),
              "If a package or the boot loader differs, use Fedora, Debian or Ubuntu."));
    } else if (!os.version().isEmpty() && !Version.atLeast(os.version(), oldest.get())) {
      checklist.fail(
          VERSION_CHECK,
          new Problem(
              os.name() + " is older than release " + oldest.get() + ", the oldest supported",
              OsRelease.PATH + ": VERSION_ID=" + os.version(),
              "Upgrade the node."));
    }
  }
}
