package dev.strixup.firmware;

import static java.util.Comparator.comparingLong;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.Survey;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The BIOS sets aside as little RAM for the GPU as it can, since the GPU takes it through GTT. */
@Component(service = Step.class)
public final class ShrinkCarveOut implements Step<NoSettings> {
  private static final String CHECK = "carve-out";
  private static final String LIVE = "mem_info_vram_total";
  private static final String OPTIONS = "uma/carveout_options";
  private static final String SAVED = "uma/carveout";
  private static final long WANTED_MIB =
      (long) PciDevice.HARDWARE.object("gpu").number("carveOutMib");

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.carve-out", NoSettings.class)
        .after("host.system")
        .checks(CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Node node = inspection.node();
    Survey survey = Survey.asRoot(node, PciDevice.files(LIVE, OPTIONS, SAVED));
    // An absent GPU, or one without its driver, is for firmware.gpu to report.
    Optional<PciDevice> found =
        PciDevice.gpu(survey).filter(gpu -> survey.number(gpu.path(LIVE)).isPresent());
    if (found.isEmpty()) {
      return Finding.satisfied();
    }
    PciDevice gpu = found.get();
    long mib = survey.number(gpu.path(LIVE)).orElseThrow() >> 20;
    Optional<CarveOutOption> least =
        CarveOutOption.parse(gpu.text(OPTIONS)).stream()
            .filter(option -> option.mib() >= WANTED_MIB)
            .min(comparingLong(CarveOutOption::mib));
    long wanted = least.map(CarveOutOption::mib).orElse(WANTED_MIB);
    if (mib <= wanted) {
      return Finding.satisfied().note("The BIOS sets aside " + mib + " MiB for the GPU.");
    }

    Problem problem =
        new Problem(
            "The BIOS sets aside %d MiB of RAM for the GPU instead of %d".formatted(mib, wanted),
            gpu.path(LIVE) + ": " + gpu.text(LIVE),
            "In the BIOS, set the iGPU memory (also called UMA frame buffer size) to 512 MB, or to"
                + " the least it offers, and boot the node.");
    if (least.isEmpty() || inspection.waived(CHECK)) {
      Checklist checklist = new Checklist(inspection);
      checklist.fail(CHECK, problem);
      return checklist.finding();
    }
    if (gpu.text(SAVED).equals(least.get().index())) {
      return DiskPassphrase.warn(node, Finding.needsReboot(problem.problem()));
    }
    Command choose =
        Command.of("tee", gpu.path(SAVED)).withInput(least.get().index() + "\n").asRoot();
    Change change = Change.of("Set the BIOS's GPU carve-out to " + wanted + " MiB", choose);
    return DiskPassphrase.warn(node, Finding.drift(change.atNextBoot()).because(problem));
  }
}
