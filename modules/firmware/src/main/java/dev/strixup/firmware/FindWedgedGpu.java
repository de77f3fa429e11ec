package dev.strixup.firmware;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.DiskPassphrase;
import dev.strixup.toolkit.Rules;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the GPU has not hung permanently during this boot. If the driver's reset fails, only
 * a reboot helps.
 */
@Component(service = Step.class)
public final class FindWedgedGpu implements Step<NoSettings> {
  private static final String CHECK = "gpu-hang";
  private static final Rules GPU = PciDevice.HARDWARE.object("gpu");
  private static final Pattern HANG = Pattern.compile(String.join("|", GPU.texts("hangs")));
  private static final Pattern RECOVERY =
      Pattern.compile(String.join("|", GPU.texts("recoveries")));
  private static final Command LAST_WORD =
      Command.of("journalctl", "--dmesg", "--quiet", "--output=cat", "--reverse", "--lines=1")
          .with("--grep=" + HANG + "|" + RECOVERY)
          .asRoot();

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.gpu-hang", NoSettings.class).checks(CHECK).build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Node node = inspection.node();
    String line = node.probe(LAST_WORD).stdout().lines().findFirst().orElse("");
    if (!HANG.matcher(line).find() || RECOVERY.matcher(line).find()) {
      return Finding.satisfied();
    }
    String problem = "The GPU is wedged, and its driver has not reset it";
    return inspection.waived(CHECK)
        ? Finding.satisfied()
            .warning(new Problem(problem + " (waived: " + CHECK + ")", line, "Reboot the node."))
        : DiskPassphrase.warn(node, Finding.needsReboot(problem + ": " + line));
  }
}
