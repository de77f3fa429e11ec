package dev.strixup.host;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Packages;
import dev.strixup.toolkit.Suspend;
import org.osgi.service.component.annotations.Component;

/** Checks that a node with missing packages can reach its package repositories. */
@Component(service = Step.class)
public final class CheckRepositories implements Step<NoSettings> {
  private static final String CHECK = "repositories";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.repositories", NoSettings.class)
        .preflight()
        .needs(HostFacts.PACKAGE_TOOL)
        .checks(CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Packages packages = Packages.named(inspection.fact(HostFacts.PACKAGE_TOOL));
    Checklist checks = new Checklist(inspection);
    packages
        .outOfReach(inspection.node(), InstallPackages.names(packages))
        .ifPresent(problem -> checks.fail(CHECK, problem));
    return Suspend.warn(inspection.node(), checks.finding());
  }
}
