package dev.strixup.firmware;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Suspend;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Checks the RDMA cards' firmware version, RoCE mode and PCIe link. It never flashes firmware.
 * Faults that the packages or the reboot may fix are left to {@link RecheckCards}.
 */
@Component(service = Step.class)
public final class CheckCards implements Step<NoSettings> {
  static final String FACT = "firmware.cards";
  static final String IN_DOUBT_FACT = "firmware.cards-in-doubt";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.card", NoSettings.class)
        .preflight()
        .after("host.system")
        .gives(FACT, IN_DOUBT_FACT)
        .checks(CardFault.DRIVER, CardFault.NVM, CardFault.IWARP, CardFault.PCIE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Checklist checklist = new Checklist(inspection);
    List<Card> cards = Card.all(inspection.node());
    if (cards.isEmpty()) {
      checklist.note("No RDMA card is on the PCI bus, so no card's firmware was checked.");
    }
    boolean inDoubt = false;
    for (Card card : cards) {
      for (CardFault fault : CardFault.all(inspection.node(), card)) {
        if (fault.curable()) {
          inDoubt = true;
        } else {
          checklist.fail(fault.check(), fault.problem());
        }
      }
      checklist.note(
          card.describe() + (card.rules().isPresent() ? "." : "; no firmware minimum is known."));
    }
    checklist.fact(
        FACT, cards.isEmpty() ? "none" : cards.stream().map(Card::describe).collect(joining("; ")));
    checklist.fact(IN_DOUBT_FACT, String.valueOf(inDoubt));
    return Suspend.warn(inspection.node(), checklist.finding());
  }
}
