package dev.strixup.firmware;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import dev.strixup.toolkit.Version;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The GPU's firmware files on a node. Repositories drop old packages, so a rollback uses a copy of
 * the files. The copy goes in a folder that the kernel searches before the package's folder.
 *
 * @param packaged the package's version; blank unless it is fully installed
 */
record GpuFirmware(OsRelease os, String packaged, BatchRead batch) {
  /** The name under which a state records this version. */
  static final String NAME = "gpu-firmware";

  static final String OVERRIDE = "/lib/firmware/updates/amdgpu";
  static final String LABEL = "/strixup-version";
  static final String RECORDS = "/var/lib/strixup/gpu-firmware";

  private static final String PACKAGES = "/lib/firmware/amdgpu";
  private static final String COPIES = RECORDS + "/copies/";
  private static final int MOST_COPIES = 3;

  /** A file with a boot id and the firmware version that was loaded in that boot. */
  private static final String LOADED = RECORDS + "/loaded";

  /** A marker that exists from the first change to the files until the initramfs is rebuilt. */
  private static final String UNFINISHED = RECORDS + "/unfinished";

  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";
  private static final Command KERNEL = Command.of("uname", "-r");
  private static final Duration LONG = Duration.ofMinutes(20);

  /** Empty on a node without a Strix Halo GPU. */
  static Optional<GpuFirmware> of(Node node) {
    List<String> files = new ArrayList<>(PciDevice.files());
    files.add(OsRelease.PATH);
    BatchRead first = BatchRead.of(node, files);
    return PciDevice.gpu(first)
        .map(gpu -> examine(node, OsRelease.parse(first.text(OsRelease.PATH))));
  }

  /** Whether the version is safe to use unescaped in the name of a folder or a package. */
  static boolean isPlain(String version) {
    return version.matches("\\d[\\w.+~:-]*");
  }

  /** Returns the version that the next boot will load; blank if unknown. */
  String saved() {
    return overridden() ? batch.text(OVERRIDE + LABEL) : packaged;
  }

  /** Returns the version that this boot loaded; blank if unknown. */
  String loaded() {
    String boot = batch.text(BOOT_ID);
    if (batch.text(LOADED).startsWith(boot)) {
      return batch.text(LOADED).substring(boot.length()).strip();
    }
    return unfinished() ? "" : saved();
  }

  String runningKernel() {
    return batch.read(KERNEL).strip();
  }

  boolean overridden() {
    return batch.file(OVERRIDE).isPresent();
  }

  /** Whether other software, such as AMD's amdgpu-dkms-firmware, overrides the package's files. */
  boolean overriddenByAnother() {
    return overridden() && saved().isEmpty();
  }

  boolean unfinished() {
    return batch.file(UNFINISHED).isPresent();
  }

  boolean atHand(String version) {
    return version.equals(packaged) || copies().contains(version);
  }

  /** Makes the next boot load a version that is already on the node. */
  Change switchTo(String version) {
    List<Command> commands = new ArrayList<>(begin());
    commands.add(
        version.equals(packaged)
            ? replace(OVERRIDE)
            : replace(OVERRIDE, COPIES + version, version));
    return Change.of("Switch to GPU firmware " + version, commands.toArray(Command[]::new));
  }

  /** Copies the current files for a rollback. This must run before the package is replaced. */
  Change keep() {
    List<Command> commands = new ArrayList<>(begin());
    copies().stream()
        .filter(version -> !version.equals(saved()) && !version.equals(packaged))
        .sorted(
            (one, other) ->
                Boolean.compare(Version.atLeast(other, one), Version.atLeast(one, other)))
        .skip(MOST_COPIES - 1)
        .forEach(version -> commands.add(replace(COPIES + version)));
    if (!packaged.isEmpty() && !copies().contains(packaged)) {
      commands.add(replace(COPIES + packaged, PACKAGES, packaged));
    }
    return Change.of("Keep a copy of the GPU's firmware", commands.toArray(Command[]::new));
  }

  Job installation(String version) {
    return packages().job(NAME, request(version));
  }

  /** Returns the reason why installing this version would fail, if there is one. */
  Optional<Problem> refusal(Node node, String version) {
    return packages().refusal(node, request(version));
  }

  /**
   * Rebuilds the initramfs, because the driver may load from it. A kernel that is not installed yet
   * builds its own during installation.
   */
  Change finish(String kernel) {
    Family family = Family.of(os);
    return Change.of(
        "Put GPU firmware " + saved() + " into the initramfs",
        shell -> {
          shell.run(noteLoaded());
          if (shell.probe(Command.of("test", "-e", family.initramfs(kernel)).asRoot()).ok()) {
            shell.run(family.rebuild(kernel).asRoot().withTimeout(LONG));
          }
          shell.run(Command.of("sync").withTimeout(LONG));
          shell.run(NodeFiles.ROOT.delete(UNFINISHED));
        });
  }

  Removal removal() {
    List<Change> changes = new ArrayList<>();
    if (batch.file(RECORDS).isPresent()) {
      Command delete = Command.of("rm", "-rf", "--", RECORDS).asRoot();
      changes.add(Change.of("Delete " + RECORDS, installation("").discard(), delete));
    }
    return overridden() && !overriddenByAnother()
        ? Removal.of(changes)
            .leaving(
                OVERRIDE + ", without which the GPU would load the firmware that was rolled back")
        : Removal.of(changes);
  }

  private Packages packages() {
    return Family.of(os) == Family.FEDORA ? Packages.DNF : Packages.APT;
  }

  private List<String> request(String version) {
    String name = GpuStack.firmwarePackage(os);
    return packages() == Packages.DNF
        ? List.of("--refresh", name + "-" + version)
        : List.of("--upgrade", name + "=" + version);
  }

  private List<Command> begin() {
    return List.of(noteLoaded(), NodeFiles.ROOT.write(UNFINISHED, "644", ""));
  }

  private Command noteLoaded() {
    return NodeFiles.ROOT.write(LOADED, "644", batch.text(BOOT_ID) + " " + loaded() + "\n");
  }

  private List<String> copies() {
    return batch.paths(COPIES + "*" + LABEL).stream()
        .map(batch::text)
        .filter(GpuFirmware::isPlain)
        .toList();
  }

  private static Command replace(String... arguments) {
    return Command.script(GpuFirmware.class, "replace-folder.sh", arguments)
        .asRoot()
        .withTimeout(LONG);
  }

  private static GpuFirmware examine(Node node, OsRelease os) {
    String name = GpuStack.firmwarePackage(os);
    Command query =
        Family.of(os) == Family.FEDORA
            ? Command.of("rpm", "-q", "--qf", "installed %{VERSION}-%{RELEASE}\\n", name)
            : Command.of("dpkg-query", "-W", "-f", "${db:Status-Status} ${Version}", name);
    List<String> files =
        List.of(
            BOOT_ID, OVERRIDE, OVERRIDE + LABEL, RECORDS, LOADED, UNFINISHED, COPIES + "*" + LABEL);
    BatchRead batch = BatchRead.asRoot(node, files, query, KERNEL);
    // After an interrupted upgrade, dpkg reports another status, and rpm prints a second line.
    String version = batch.output(query).text().replaceFirst("^installed ", "");
    return new GpuFirmware(os, isPlain(version) ? version : "", batch);
  }
}
