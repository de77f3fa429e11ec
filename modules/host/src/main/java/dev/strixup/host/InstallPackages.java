package dev.strixup.host;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Installs the RDMA, network and container tools. Every node gets the RDMA tools, because a card
 * may appear only after the reboot.
 */
@Component(service = Step.class)
public final class InstallPackages implements Step<NoSettings> {
  private static final String JOB = "packages";

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.packages", NoSettings.class)
        .needs(HostFacts.PACKAGE_TOOL)
        .may("Install the packages for podman, RDMA and network tests")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Packages packages = Packages.named(inspection.fact(HostFacts.PACKAGE_TOOL));
    return packages
        .pursue(inspection.node(), JOB, names(packages), CheckSystem.SYSTEMS.texts("essential"))
        .orElseGet(Finding::satisfied);
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    if (depth != Removal.Depth.PURGE) {
      return Removal.of(List.of());
    }
    Optional<Packages> packages =
        NodeFiles.USER
            .read(inspection.node(), OsRelease.PATH)
            .flatMap(text -> OsRelease.parse(text).packages());
    if (packages.isEmpty()) {
      return Removal.of(List.of());
    }
    Job job = packages.get().job(JOB, names(packages.get()));
    // A running installation is allowed to finish, because stopping it could break the package
    // database.
    boolean ended =
        List.of(Job.Phase.SUCCEEDED, Job.Phase.FAILED)
            .contains(job.state(inspection.node()).phase());
    return Removal.of(
            ended ? List.of(Change.of("Delete the installation's log", job.discard())) : List.of())
        .leaving("The installed packages, which other software may use");
  }

  static List<String> names(Packages packages) {
    return CheckSystem.SYSTEMS.object("packages").texts(packages.tool());
  }
}
