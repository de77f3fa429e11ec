package dev.strixup.ray;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Every other node runs a Ray worker as a service, with the head's token. */
@Component(service = Step.class)
public final class StartWorkers implements Step<RaySettings> {
  @Override
  public StepSpec<RaySettings> spec() {
    return Ray.step("ray.workers", Targets.WORKERS)
        .after("ray.head")
        .may("Start Ray's workers, now and at every boot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    List<String> role = List.of("--address=" + Ray.address(inspection));
    return NodeFiles.USER
        .read(inspection.head(), Ray.TOKEN)
        .map(token -> Ray.daemon(inspection, token, role))
        .orElseGet(
            () ->
                Finding.needsOperator(
                    "The head has no token for Ray", "", "Run `strixup apply`, which makes one."));
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<RaySettings> inspection, Removal.Depth depth) {
    return Ray.FILTER.removalWithService(inspection.node(), depth);
  }
}
