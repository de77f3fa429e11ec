package dev.strixup.firmware;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Rules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Something wrong with a card.
 *
 * @param curable whether strixup's packages or its reboot may still fix it
 */
record CardFault(String check, Problem problem, boolean curable) {
  static final String DRIVER = "card-driver";
  static final String NVM = "nvm";
  static final String IWARP = "iwarp";
  static final String PCIE = "pcie";

  static List<CardFault> all(Node node, Card card) {
    return Stream.of(
            card.rules().flatMap(rules -> nvm(card, rules)),
            card.rules().flatMap(rules -> driver(node, card, rules)),
            link(card))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<CardFault> nvm(Card card, Rules rules) {
    if (card.info().isEmpty()) {
      return Optional.empty();
    }
    DriverInfo info = card.info().get();
    String oldest = rules.text("oldestNvm");
    Optional<Boolean> recent = info.nvmAtLeast(oldest);
    if (recent.isEmpty()) {
      Problem unread =
          new Problem(
              "The NVM version of the " + card.name() + " cannot be read",
              info.evidence(),
              "Install ethtool, and check that \"ethtool -i\" shows " + oldest + " or later.");
      return Optional.of(new CardFault(NVM, unread, true));
    }
    Problem old =
        new Problem(
            "The %s has NVM %s, older than the %s required"
                .formatted(card.name(), info.firmware(), oldest),
            info.evidence(),
            rules.text("update"));
    return recent.get() ? Optional.empty() : Optional.of(new CardFault(NVM, old, false));
  }

  private static Optional<CardFault> driver(Node node, Card card, Rules rules) {
    if (card.info().isPresent() && !card.iwarp().isEmpty()) {
      return Optional.of(new CardFault(IWARP, iwarp(card), false));
    }
    return card.info().isEmpty() || card.device().names("infiniband").isEmpty()
        ? Optional.of(StalledDriver.explain(node, card, rules))
        : Optional.empty();
  }

  private static Problem iwarp(Card card) {
    return new Problem(
        "The " + card.name() + " is in iWARP mode, and RCCL needs RoCE v2",
        "Its RDMA device's node_type is RNIC",
        card.device().batch().file(Card.INTELS_OWN_DRIVER).isPresent()
            ? "Intel's own irdma driver is loaded, which starts in that mode. Run:\n"
                + "echo 'options irdma roce_ena=1' | sudo tee /etc/modprobe.d/irdma-roce.conf\n"
                + card.family().rebuildAndReboot()
            : card.iwarp().stream().map(CardFault::switchToRoce).collect(joining("", "Run:\n", ""))
                + "If iWARP is back after a reboot, remove what sets it.");
  }

  private static String switchToRoce(String address) {
    return """
        sudo devlink dev param set pci/%1$s name enable_iwarp value false cmode runtime
        sudo devlink dev param set pci/%1$s name enable_roce value true cmode runtime
        """
        .formatted(address);
  }

  private static Optional<CardFault> link(Card card) {
    if (card.link().isEmpty() || card.bestLink().filter(card.link().get()::slowerThan).isEmpty()) {
      return Optional.empty();
    }
    Problem slow =
        new Problem(
            "The %s runs at PCIe %s, though card and slot allow %s"
                .formatted(card.name(), card.link().get(), card.bestLink().get()),
            "current_link_speed and current_link_width in " + card.device().path(""),
            "Switch the node off, and reseat the card and its riser. Use a riser made for PCIe 4.0,"
                + " and leave the slot's speed at Auto in the BIOS.");
    return Optional.of(new CardFault(PCIE, slow, false));
  }
}
