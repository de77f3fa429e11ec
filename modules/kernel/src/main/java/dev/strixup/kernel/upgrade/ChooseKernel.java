package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.kernel.KernelSettings;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Makes the proven kernel that a run asks for the default, and boots it. This ends any trial. */
@Component(service = Step.class)
public final class ChooseKernel implements Step<KernelSettings> {
  @Override
  public StepSpec<KernelSettings> spec() {
    return StepSpec.of("kernel.version", KernelSettings.class).restores().build();
  }

  @Override
  public Finding inspect(Inspection<KernelSettings> inspection) {
    Optional<String> wanted = inspection.version(Kernels.NAME);
    if (wanted.isEmpty() || inspection.onTrial()) {
      return Finding.satisfied();
    }
    Node node = inspection.node();
    return Installation.underWay(node)
        .orElseGet(() -> settle(node, Kernels.of(node), wanted.get()));
  }

  @Override
  public Removal removal(Inspection<KernelSettings> inspection, Removal.Depth depth) {
    if (depth != Removal.Depth.PURGE) {
      return Removal.of(List.of());
    }
    Node node = inspection.node();
    if (Installation.underWay(node).isPresent()) {
      return Removal.of(List.of()).leaving("A kernel's installation, which is still running");
    }
    Kernels kernels = Kernels.of(node);
    Choice choice = kernels.choice();
    if (choice.standing().isEmpty()) {
      return Removal.of(List.of());
    }
    if (choice.onTrial() && kernels.canStart(choice.standing())) {
      // The purge inspects the node again afterwards, and removes the rest.
      return Removal.of(endTrial(node, kernels, choice.standing()));
    }
    Removal own = kernels.distribution().removal();
    List<Change> changes = new ArrayList<>(own.changes());
    changes.add(
        Change.of(
            "Delete " + Choice.PATH, Installation.discard(), NodeFiles.ROOT.delete(Choice.PATH)));
    return new Removal(changes, own.left()).leaving("The kernels that upgrades have installed");
  }

  static Finding settle(Node node, Kernels kernels, String wanted) {
    Choice choice = kernels.choice();
    boolean runs = kernels.running().equals(wanted);
    boolean chosen = choice.standing().equals(wanted);
    // If the user has changed the default, for example with a kernel update, it is left alone.
    boolean choseAnother = !chosen && kernels.distribution().isDefault(choice.standing());
    if (runs && !choice.onTrial() && !choseAnother) {
      return Finding.satisfied();
    }
    if (!kernels.canStart(wanted)) {
      // If dnf still excluded a removed kernel, the user could not install it again.
      List<Change> first = kernels.distribution().keep(choice);
      return first.isEmpty()
          ? new Finding.NeedsOperator(List.of(kernels.cannotStart(wanted)))
          : Finding.drift(first);
    }
    if (choice.onTrial() || !chosen || !kernels.distribution().isDefault(wanted)) {
      return DiskPassphrase.warn(node, Finding.drift(endTrial(node, kernels, wanted)));
    }
    return DiskPassphrase.warn(
        node, Finding.needsReboot("Kernel " + kernels.running() + " runs in place of " + wanted));
  }

  private static List<Change> endTrial(Node node, Kernels kernels, String release) {
    Change settle = kernels.settle(release);
    return Stream.concat(
            ReturnTimer.stop(node).stream(),
            Stream.of(kernels.running().equals(release) ? settle : settle.atNextBoot()))
        .toList();
  }
}
