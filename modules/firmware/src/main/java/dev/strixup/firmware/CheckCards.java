package dev.strixup.firmware;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Rules;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * The RDMA cards have recent firmware, speak RoCE and sit well in their slots. Nothing is flashed.
 */
@Component(service = Step.class)
public final class CheckCards implements Step<NoSettings> {
  static final String FACT = "firmware.cards";

  private static final String DRIVER = "card-driver";
  private static final String NVM = "nvm";
  private static final String IWARP = "iwarp";
  private static final String PCIE = "pcie";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.card", NoSettings.class)
        .after("host.packages")
        .gives(FACT)
        .checks(DRIVER, NVM, IWARP, PCIE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Checklist checklist = new Checklist(inspection);
    List<Card> cards = Card.all(inspection.node());
    if (cards.isEmpty()) {
      checklist.note("No RDMA card is on the PCI bus, so no card's firmware was checked.");
    }
    for (Card card : cards) {
      card.rules().ifPresent(rules -> checkKnown(card, rules, checklist));
      checkLink(card, checklist);
      checklist.note(
          card.describe() + (card.rules().isPresent() ? "." : "; no firmware minimum is known."));
    }
    checklist.fact(
        FACT, cards.isEmpty() ? "none" : cards.stream().map(Card::describe).collect(joining("; ")));
    return checklist.finding();
  }

  private static void checkKnown(Card card, Rules rules, Checklist checklist) {
    String driver = rules.text("driver");
    if (card.ethtool().isEmpty()) {
      checklist.fail(
          DRIVER,
          new Problem(
              "The " + card.name() + " has no network interface, so its driver did not start",
              "Nothing in " + card.device().path("net"),
              "Boot with pci=realloc, as the kernel module arranges. If that is live, enable Above 4G"
                  + " Decoding in the BIOS, and read: sudo dmesg | grep -w "
                  + driver));
      return;
    }
    checkNvm(card, rules, card.ethtool().get(), checklist);
    if (!card.iwarp().isEmpty()) {
      checklist.fail(
          IWARP,
          new Problem(
              "The " + card.name() + " is in iWARP mode, and RCCL needs RoCE v2",
              "Its RDMA device's node_type is RNIC",
              card.iwarp().stream().map(CheckCards::switchToRoce).collect(joining("", "Run:\n", ""))
                  + "If iWARP is back after a reboot, remove what sets it, or Intel's out-of-tree"
                  + " irdma driver."));
    } else if (card.device().names("infiniband").isEmpty()) {
      checklist.fail(
          DRIVER,
          new Problem(
              "The " + card.name() + " has no RDMA device",
              "Nothing in " + card.device().path("infiniband"),
              "Run: sudo modprobe irdma\nIf that does not help, take the port out of any bond, and"
                  + " read: sudo dmesg | grep -i rdma"));
    }
  }

  private static void checkNvm(Card card, Rules rules, Output ethtool, Checklist checklist) {
    String oldest = rules.text("oldestNvm");
    Optional<Boolean> recent = DriverInfo.parse(ethtool.stdout()).nvmAtLeast(oldest);
    String evidence =
        ethtool
            .stdout()
            .lines()
            .filter(line -> line.startsWith("firmware-version"))
            .findFirst()
            .orElse(ethtool.tail());
    if (recent.isEmpty()) {
      checklist.fail(
          NVM,
          new Problem(
              "The NVM version of the " + card.name() + " cannot be read",
              evidence,
              "Install ethtool, and see that \"ethtool -i\" shows " + oldest + " or later."));
    } else if (!recent.get()) {
      checklist.fail(
          NVM,
          new Problem(
              "The %s has NVM %s, older than the %s required"
                  .formatted(card.name(), card.firmware(), oldest),
              evidence,
              rules.text("update")));
    }
  }

  private static String switchToRoce(String address) {
    return """
        sudo devlink dev param set pci/%1$s name enable_iwarp value false cmode runtime
        sudo devlink dev param set pci/%1$s name enable_roce value true cmode runtime
        """
        .formatted(address);
  }

  private static void checkLink(Card card, Checklist checklist) {
    if (card.link().isPresent()
        && card.bestLink().filter(card.link().get()::slowerThan).isPresent()) {
      checklist.fail(
          PCIE,
          new Problem(
              "The %s runs at PCIe %s, though card and slot allow %s"
                  .formatted(card.name(), card.link().get(), card.bestLink().get()),
              "current_link_speed and current_link_width in " + card.device().path(""),
              "Switch the node off, and reseat the card and its riser. Use a riser made for PCIe 4.0,"
                  + " and leave the slot's speed at Auto in the BIOS."));
    }
  }
}
