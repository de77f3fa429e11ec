package dev.strixup.host;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.Suspend;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Keeps the node from suspending. GNOME's login screen suspends a machine after 15 minutes,
 * regardless of the user's settings and of what is running. The file takes effect immediately,
 * because logind reads it on each request.
 */
@Component(service = Step.class)
public final class StayAwake implements Step<NoSettings> {
  static final ManagedFile DROP_IN =
      ManagedFile.system(
          Suspend.DROP_IN,
          """
          # Written by strixup: a node that sleeps takes the cluster with it.
          [Sleep]
          AllowSuspend=no
          AllowHibernation=no
          """);

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.awake", NoSettings.class)
        .before("host.packages")
        .may("Keep the node from suspending")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    return BatchRead.of(inspection.node(), List.of(DROP_IN.path()))
        .drift(DROP_IN)
        .<Finding>map(
            write ->
                Finding.drift(write)
                    .warning(
                        new Problem(
                            "The node may suspend, as a desktop does when left alone",
                            "",
                            "Run apply. " + Suspend.ADVICE)))
        .orElseGet(Finding::satisfied);
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    return depth == Removal.Depth.PURGE
        ? DROP_IN.removal(inspection.node())
        : Removal.of(List.of());
  }
}
