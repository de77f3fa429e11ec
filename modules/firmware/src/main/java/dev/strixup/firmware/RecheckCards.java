package dev.strixup.firmware;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import org.osgi.service.component.annotations.Component;

/**
 * Rechecks the faults that {@link CheckCards} deferred, once the packages and kernel arguments are
 * in place.
 */
@Component(service = Step.class)
public final class RecheckCards implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.card-ready", NoSettings.class)
        .after("host.packages", "kernel")
        .needs(CheckCards.IN_DOUBT_FACT)
        .checks(CardFault.DRIVER, CardFault.NVM, CardFault.IWARP, CardFault.PCIE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Checklist checklist = new Checklist(inspection);
    if (Boolean.parseBoolean(inspection.fact(CheckCards.IN_DOUBT_FACT))) {
      Card.all(inspection.node()).stream()
          .flatMap(card -> CardFault.all(inspection.node(), card).stream())
          // CheckCards has already warned about the faults that this filter drops.
          .filter(fault -> fault.curable() || !inspection.waived(fault.check()))
          .forEach(fault -> checklist.fail(fault.check(), fault.problem()));
    }
    return checklist.finding();
  }
}
