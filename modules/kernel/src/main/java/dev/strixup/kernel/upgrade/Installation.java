package dev.strixup.kernel.upgrade;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Packages;
import java.util.List;
import java.util.Optional;

/** The job that installs a kernel. */
final class Installation {
  private static final String JOB = "kernel";

  /** Used only to query or discard the job, which does not depend on its command. */
  private static final Job ANY = Packages.APT.job(JOB, List.of());

  private Installation() {}

  /** Waits while the job runs, because it changes the boot menu when it finishes. */
  static Optional<Finding> underWay(Node node) {
    Job.State job = ANY.state(node);
    return job.phase() == Job.Phase.RUNNING
        ? Optional.of(Finding.waiting(("Installing a kernel. " + job.lastLine()).strip()))
        : Optional.empty();
  }

  /** Installs a kernel on trial that GRUB cannot start yet. */
  static Finding pursue(Node node, Kernels kernels) {
    String release = kernels.choice().trial();
    Distribution distribution = kernels.distribution();
    if (distribution.installed().contains(release)) {
      return new Job(JOB, distribution.finishInstalling(release))
          .pursue(node, "Finish installing kernel " + release, Optional::empty);
    }
    return distribution
        .packages()
        .job(JOB, distribution.request(release, kernels.choice().standing()))
        .pursue(node, "Install kernel " + release, Optional::empty);
  }

  static Command discard() {
    return ANY.discard();
  }
}
