package dev.strixup.kernel;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.kernel.upgrade.KeepKernel;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.DiskPassphrase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Ensures that the kernel arguments are saved and live, and that they give the GPU its share of the
 * RAM.
 */
@Component(service = Step.class)
public final class SetArguments implements Step<KernelSettings> {
  static final String RUNNING = "/proc/cmdline";
  private static final String OUT_OF_TREE = "/sys/module/amdttm";
  private static final String NEXT_CARVE_OUT = "firmware.next-carve-out-mib";
  private static final String GTT_CHECK = "gtt";

  @Override
  public StepSpec<KernelSettings> spec() {
    return StepSpec.of("kernel.arguments", KernelSettings.class)
        .after("host.system")
        .uses(NEXT_CARVE_OUT)
        .gives(KeepKernel.TRIED)
        .checks(GTT_CHECK)
        .may("Set the kernel's arguments, and reboot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<KernelSettings> inspection) {
    return judge(
        inspection, inspection.findFact(inspection.node(), NEXT_CARVE_OUT).map(Long::valueOf));
  }

  static Finding judge(Inspection<KernelSettings> inspection, Optional<Long> nextCarveOut) {
    Node node = inspection.node();
    BatchRead batch = read(node);
    Memory memory = Memory.from(batch);
    CommandLine running = CommandLine.parse(batch.text(RUNNING));
    long gttMib =
        inspection
            .settings()
            .gttGib()
            .map(gib -> gib * 1024L)
            .orElseGet(() -> GttSize.byDefault(memory, nextCarveOut, running));
    OwnArguments own = OwnArguments.of(inspection.settings(), batch);
    WantedArguments wanted =
        WantedArguments.of(
                inspection.settings().iommu(), gttMib, batch.file(OUT_OF_TREE).isPresent())
            .with(own);

    Optional<BootLoader> loader = BootLoader.from(node, batch);
    for (BootLoader.Saved saved : loader.map(BootLoader::saved).orElse(List.of())) {
      if (!wanted.holdIn(saved.line())) {
        List<Change> changes = new ArrayList<>(own.note(saved.line()).stream().toList());
        changes.addAll(loader.orElseThrow().save(wanted));
        return save(node, changes, saved, wanted, running);
      }
    }
    if (wanted.holdIn(running)) {
      return own.forgetDropped()
          .<Finding>map(Finding::drift)
          .orElseGet(() -> withFact(effect(inspection, memory, gttMib, running), batch));
    }
    String fault = "The running kernel " + wanted.faultsOf(running);
    return loader.isPresent()
        ? DiskPassphrase.warn(node, Finding.needsReboot(fault))
        : Finding.needsOperator(
            fault + ", and the node has no boot entry that grubby or update-grub can edit",
            RUNNING + ": " + running,
            "Give your boot loader these arguments, and reboot: " + wanted);
  }

  @Override
  public Removal removal(Inspection<KernelSettings> inspection, Removal.Depth depth) {
    if (depth != Removal.Depth.PURGE) {
      return Removal.of(List.of());
    }
    BatchRead batch = read(inspection.node());
    Removal saved =
        BootLoader.from(inspection.node(), batch)
            .map(BootLoader::removal)
            .orElseGet(() -> Grubby.unreachable(batch));
    List<Change> changes = new ArrayList<>(saved.changes());
    OwnArguments.of(inspection.settings(), batch).forgetAll().ifPresent(changes::add);
    Removal removal = new Removal(changes, saved.left());
    return removal.changes().isEmpty()
        ? removal
        : removal.leaving("The running kernel's arguments, until the next reboot");
  }

  private static Finding withFact(Finding finding, BatchRead batch) {
    return finding instanceof Finding.Satisfied satisfied
        ? satisfied.fact(
            KeepKernel.TRIED, String.valueOf(batch.file(KeepKernel.RECORD).isPresent()))
        : finding;
  }

  private static BatchRead read(Node node) {
    List<String> files =
        Stream.of(
                List.of(RUNNING, OUT_OF_TREE, OwnArguments.NOTE, KeepKernel.RECORD),
                Memory.FILES,
                Grubby.FILES,
                GrubDropIn.FILES)
            .flatMap(List::stream)
            .toList();
    return BatchRead.asRoot(node, files, Grubby.INFO, Grubby.DEFAULTS, GrubDropIn.SETTINGS);
  }

  private static Finding save(
      Node node,
      List<Change> changes,
      BootLoader.Saved saved,
      WantedArguments wanted,
      CommandLine running) {
    boolean live = wanted.holdIn(running);

    Finding.Drift drift =
        Finding.drift(live ? changes : changes.stream().map(Change::atNextBoot).toList())
            .because(
                new Problem(
                    saved.place() + " " + wanted.faultsOf(saved.line()),
                    "saved: " + saved.line() + "\nrunning: " + running,
                    "Save these kernel arguments"
                        + (live ? ": " : ", and reboot: ")
                        + wanted
                        + "\nTo keep another IOMMU mode or GTT size, set kernel.iommu or kernel.gtt-gib."));
    return DiskPassphrase.warn(node, drift);
  }

  private static Finding effect(
      Inspection<?> inspection, Memory memory, long wantedMib, CommandLine running) {
    Checklist checklist = new Checklist(inspection);
    if (memory.gttMib().isEmpty()) {
      checklist.note("The kernel arguments are live; with no Strix Halo GPU, GTT is not checked.");
      return checklist.finding();
    }
    long gttMib = memory.gttMib().get();
    // Newer drivers cap GTT at the RAM that Linux sees.
    if (gttMib < Math.min(wantedMib, memory.visibleMib()) * 0.99) {
      checklist.fail(
          GTT_CHECK,
          new Problem(
              "The GPU may use %d MiB of RAM, though the kernel arguments give it %d"
                  .formatted(gttMib, wantedMib),
              "mem_info_gtt_total is " + gttMib + " MiB",
              "Look for an ignored parameter with: sudo dmesg | grep -i -e gtt -e ttm\n"
                  + "Take any ttm, amdttm or amdgpu size out of /etc/modprobe.d, rebuild the"
                  + " initramfs and reboot."));
    } else if (wantedMib > memory.visibleMib()) {
      checklist.warn(beyondRam(memory, wantedMib, running));
    } else {
      checklist.note("The GPU may use " + gttMib + " MiB of RAM.");
    }
    return checklist.finding();
  }

  private static Problem beyondRam(Memory memory, long wantedMib, CommandLine running) {
    List<String> kdump = running.setting("crashkernel");
    return new Problem(
        "The GPU is allowed %d MiB of RAM, but Linux has only %d"
            .formatted(wantedMib, memory.visibleMib()),
        "The BIOS sets aside %d MiB".formatted(memory.carveOutMib())
            + (kdump.isEmpty() ? "" : ", and kdump more: " + String.join(" ", kdump)),
        "Set kernel.gtt-gib to %d or less, or free RAM: choose the BIOS's smallest carve-out%s."
            .formatted(
                memory.visibleMib() / 1024,
                kdump.isEmpty() ? "" : ", or turn kdump off to remove crashkernel="));
  }
}
