package dev.strixup.container;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.UsedCaches;
import dev.strixup.serving.service.SecretVariables;
import dev.strixup.toolkit.Checklist;
import org.osgi.service.component.annotations.Component;

/** Checks that the secrets and the mounted paths are readable, before any server is stopped. */
@Component(service = Step.class)
public final class CheckInputs implements Step<ContainerSettings> {
  @Override
  public StepSpec<ContainerSettings> spec() {
    return StepSpec.of("container.preflight", ContainerSettings.class)
        .preflight()
        .on(Targets.HEAD)
        .gives(Container.CACHE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<ContainerSettings> inspection) {
    Node node = inspection.node();
    Checklist checks = new Checklist(inspection);
    UsedCaches caches = UsedCaches.of(node);
    checks.fact(Container.CACHE, caches.latest().folder());
    for (String mount : inspection.settings().mounts()) {
      String source = Mount.parse(mount).from(caches.home()).source();
      if (!node.probe(Command.of("test", "-r", source)).ok()) {
        checks.fail(
            new Problem(
                "container.mounts names a path that the SSH user cannot read on " + node.name(),
                source,
                "Copy it to the node yourself, or correct the path or the model's nodes."));
      }
    }
    try {
      if (!inspection.repairing()) {
        SecretVariables.of(inspection).reveal();
      }
    } catch (StepFailure failure) {
      checks.fail(failure.problem());
    }
    return checks.finding();
  }
}
