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
 * The GPU's firmware files on a node. Repositories drop old packages, so the way back is a copy of
 * the files, put where the kernel looks before it looks at the package's.
 *
 * @param packaged the package's version; blank unless it is installed whole
 */
record GpuFirmware(OsRelease os, String packaged, BatchRead batch) {
  /** The name of the version. */
  static final String NAME = "gpu-firmware";

  static final String OVERRIDE = "/lib/firmware/updates/amdgpu";
  static final String LABEL = "/strixup-version";
  static final String RECORDS = "/var/lib/strixup/gpu-firmware";

  private static final String PACKAGES = "/lib/firmware/amdgpu";
  private static final String COPIES = RECORDS + "/copies/";
  private static final int MOST_COPIES = 3;

  /** A boot's id, and the version that the GPU was given in it. */
  private static final String LOADED = RECORDS + "/loaded";

  /** There from the first change to the files until the initramfs has followed. */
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

  /** Whether it can name a folder and a package as it is. */
  static boolean isPlain(String version) {
    return version.matches("\\d[\\w.+~:-]*");
  }

  /** What the next boot loads; blank if unknown. */
  String saved() {
    return overridden() ? batch.text(OVERRIDE + LABEL) : packaged;
  }

  /** What this boot has loaded; blank if unknown. */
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

  /** As by AMD's own amdgpu-dkms-firmware. */
  boolean overriddenByAnother() {
    return overridden() && saved().isEmpty();
  }

  boolean unfinished() {
    return batch.file(UNFINISHED).isPresent();
  }

  boolean atHand(String version) {
    return version.equals(packaged) || copies().contains(version);
  }

  /** Makes a version that is at hand the saved one. */
  Change switchTo(String version) {
    List<Command> commands = new ArrayList<>(begin());
    commands.add(
        version.equals(packaged)
            ? replace(OVERRIDE)
            : replace(OVERRIDE, COPIES + version, version));
    return Change.of("Switch to GPU firmware " + version, commands.toArray(Command[]::new));
  }

  /** What has to come before the package is replaced. */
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

  /** Why that installation would fail. */
  Optional<Problem> refusal(Node node, String version) {
    return packages().refusal(node, request(version));
  }

  /** The driver may load from the initramfs. A kernel that is yet to be installed makes its own. */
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
            .leaving(OVERRIDE + ", without which the GPU would get firmware that was left behind")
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
    // After an upgrade that was cut off, dpkg has another word, and rpm a second line.
    String version = batch.output(query).text().replaceFirst("^installed ", "");
    return new GpuFirmware(os, isPlain(version) ? version : "", batch);
  }
}
