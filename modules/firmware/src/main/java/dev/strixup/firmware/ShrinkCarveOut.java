package dev.strixup.firmware;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.DiskPassphrase;
import org.osgi.service.component.annotations.Component;

/** Sets the BIOS's carve-out to the smallest suitable size, if sysfs can set it. */
@Component(service = Step.class)
public final class ShrinkCarveOut implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.shrink-carve-out", NoSettings.class)
        .needs(CheckCarveOut.SHRINK_FACT)
        .may("Reduce the memory that the BIOS reserves for the GPU, and reboot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    if (!Boolean.parseBoolean(inspection.fact(CheckCarveOut.SHRINK_FACT))) {
      return Finding.satisfied();
    }
    Node node = inspection.node();
    return CarveOut.of(node)
        .filter(CarveOut::tooLarge)
        .map(carveOut -> shrink(node, carveOut))
        .orElse(Finding.satisfied());
  }

  private static Finding shrink(Node node, CarveOut carveOut) {
    CarveOutOption least = carveOut.least().orElseThrow();
    if (carveOut.savedAs(least)) {
      return DiskPassphrase.warn(node, Finding.needsReboot(carveOut.problem().problem()));
    }
    Change change =
        Change.of("Set the BIOS's GPU carve-out to " + least.mib() + " MiB", carveOut.save(least));
    return DiskPassphrase.warn(
        node, Finding.drift(change.atNextBoot()).because(carveOut.problem()));
  }
}
