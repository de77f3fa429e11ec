package dev.strixup.firmware;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Suspend;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the BIOS reserves little RAM for the GPU, or that {@link ShrinkCarveOut} can reduce
 * it. The GPU gets its memory through GTT instead.
 */
@Component(service = Step.class)
public final class CheckCarveOut implements Step<NoSettings> {
  /** The size after strixup's reboot, from which the kernel module works out the GTT size. */
  static final String NEXT_MIB_FACT = "firmware.next-carve-out-mib";

  static final String SHRINK_FACT = "firmware.carve-out-to-shrink";
  private static final String CHECK = "carve-out";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.carve-out", NoSettings.class)
        .preflight()
        .after("host.system")
        .gives(NEXT_MIB_FACT, SHRINK_FACT)
        .checks(CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Optional<CarveOut> found = CarveOut.of(inspection.node());
    if (found.isEmpty()) {
      return Finding.satisfied().fact(NEXT_MIB_FACT, "0").fact(SHRINK_FACT, "false");
    }
    CarveOut carveOut = found.get();
    Optional<CarveOutOption> next =
        carveOut.least().filter(least -> carveOut.tooLarge() && !inspection.waived(CHECK));
    Checklist checklist = new Checklist(inspection);
    checklist.fact(
        NEXT_MIB_FACT, String.valueOf(next.map(CarveOutOption::mib).orElse(carveOut.mib())));
    checklist.fact(SHRINK_FACT, String.valueOf(next.isPresent()));
    if (carveOut.tooLarge() && next.isEmpty()) {
      checklist.fail(CHECK, carveOut.problem());
    } else {
      checklist.note(
          "The BIOS sets aside " + carveOut.mib() + " MiB for the GPU." + advice(carveOut));
    }
    return Suspend.warn(inspection.node(), checklist.finding());
  }

  private static String advice(CarveOut carveOut) {
    if (carveOut.tooLarge()) {
      return " strixup apply lowers that.";
    }
    return carveOut.least().isEmpty() && carveOut.mib() > CarveOut.BEST_MIB
        ? " A smaller size, if offered, frees RAM for models."
        : "";
  }
}
