package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.kernel.KernelSettings;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Keeps dnf from removing the rollback kernel between upgrades. If there is no such kernel,
 * restores dnf's own settings.
 */
@Component(service = Step.class)
public final class KeepKernel implements Step<KernelSettings> {
  /** A node has this file from its first kernel trial until a purge. */
  public static final String RECORD = Choice.PATH;

  /**
   * The fact that says whether the node has the {@link #RECORD}. A step that reads the node anyway
   * gives it.
   */
  public static final String TRIED = "kernel.tried";

  @Override
  public StepSpec<KernelSettings> spec() {
    return StepSpec.of("kernel.keep", KernelSettings.class)
        .after("kernel.trial")
        .needs(TRIED)
        .build();
  }

  @Override
  public Finding inspect(Inspection<KernelSettings> inspection) {
    if (!Boolean.parseBoolean(inspection.fact(TRIED))) {
      return Finding.satisfied();
    }
    Kernels kernels = Kernels.of(inspection.node());
    List<Change> changes = kernels.distribution().keep(kernels.choice());
    return changes.isEmpty() ? Finding.satisfied() : Finding.drift(changes);
  }
}
