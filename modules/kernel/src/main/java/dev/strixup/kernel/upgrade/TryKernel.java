package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.kernel.KernelSettings;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Installs the kernel on trial and boots it once. The old kernel stays the default, so every later
 * boot uses it.
 */
@Component(service = Step.class)
public final class TryKernel implements Step<KernelSettings> {
  /**
   * A file with the release that is scheduled to boot once, and the id of the boot that scheduled
   * it.
   */
  static final String ORDERED = "/var/lib/strixup/kernel-single-boot";

  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

  @Override
  public StepSpec<KernelSettings> spec() {
    return StepSpec.of("kernel.trial", KernelSettings.class).after("kernel.arguments").build();
  }

  @Override
  public Finding inspect(Inspection<KernelSettings> inspection) {
    Optional<String> wanted = inspection.version(Kernels.NAME);
    if (wanted.isEmpty() || !inspection.onTrial()) {
      return Finding.satisfied();
    }
    Node node = inspection.node();
    return Installation.underWay(node).orElseGet(() -> stage(node, Kernels.of(node), wanted.get()));
  }

  private static Finding stage(Node node, Kernels kernels, String wanted) {
    Choice choice = kernels.choice();
    String standing = choice.onTrial() ? choice.standing() : kernels.running();
    if (wanted.equals(standing)) {
      return ChooseKernel.settle(node, kernels, wanted);
    }
    if (!Releases.isPlain(wanted)) {
      return new Finding.NeedsOperator(List.of(kernels.cannotStart(wanted)));
    }
    if (!kernels.canStart(standing)) {
      return new Finding.NeedsOperator(List.of(kernels.cannotStart(standing)));
    }
    String arguments = kernels.distribution().entry(standing).orElseThrow().arguments();
    Choice trial = choice.trying(wanted, kernels.running(), arguments);
    if (!trial.equals(choice) || !kernels.distribution().holds(trial)) {
      return Finding.drift(kernels.beginTrial(trial).atNextBoot());
    }
    return kernels.canStart(wanted) ? judge(node, kernels) : Installation.pursue(node, kernels);
  }

  private static Finding judge(Node node, Kernels kernels) {
    String trial = kernels.choice().trial();
    if (kernels.running().equals(trial)) {
      return ReturnTimer.stop(node)
          .<Finding>map(Finding::drift)
          .orElse(Finding.satisfied().note("Kernel " + trial + " runs on trial."));
    }
    BatchRead batch = BatchRead.asRoot(node, List.of(ORDERED, BOOT_ID));
    String now = trial + " " + batch.text(BOOT_ID);
    if (batch.text(ORDERED).equals(now)) {
      return DiskPassphrase.warn(node, Finding.needsReboot("Kernel " + trial + " is to be tried"));
    }
    if (batch.text(ORDERED).startsWith(trial + " ")) {
      return Finding.needsOperator(
          "Kernel %s did not come up and stay up: the node is back on %s"
              .formatted(trial, kernels.running()),
          lastBoot(node, trial),
          "Stay on the old kernel until a newer one is offered. To see what goes wrong, choose"
              + " the new one in GRUB's menu at the node's console.");
    }
    Change order = kernels.bootOnce(NodeFiles.ROOT.write(ORDERED, "644", now + "\n"));
    return DiskPassphrase.warn(node, Finding.drift(order.atNextBoot()));
  }

  /** Returns what the journal recorded about the failed boot. */
  private static String lastBoot(Node node, String trial) {
    Command journal = Command.of("journalctl", "--boot=-1", "--quiet", "--no-pager").asRoot();
    if (!node.probe(journal.with("--grep=Linux version", "--dmesg")).stdout().contains(trial)) {
      return "It left nothing in the journal, so it failed before it could write to the disk.";
    }
    return "It started, and then failed, lost power, or was not reached within %d minutes.\n%s"
        .formatted(
            ReturnTimer.MINUTES,
            node.probe(journal.with("--priority=warning", "--lines=20")).text())
        .strip();
  }
}
