package dev.strixup.kernel;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that a node which still needs its kernel arguments has a boot loader that can save them.
 */
@Component(service = Step.class)
public final class CheckBootLoader implements Step<KernelSettings> {
  @Override
  public StepSpec<KernelSettings> spec() {
    return StepSpec.of("kernel.boot-loader", KernelSettings.class)
        .preflight()
        .after("host.system")
        .build();
  }

  @Override
  public Finding inspect(Inspection<KernelSettings> inspection) {
    String running =
        BatchRead.of(inspection.node(), List.of(SetArguments.RUNNING)).text(SetArguments.RUNNING);
    // Whether a size is the right one depends on the carve-out, which is not known here.
    if (!CommandLine.parse(running).setting("amdgpu.gttsize").isEmpty()) {
      return Finding.satisfied();
    }
    Finding finding = SetArguments.judge(inspection, Optional.empty());
    return finding instanceof Finding.NeedsOperator ? finding : Finding.satisfied();
  }
}
