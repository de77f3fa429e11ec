package dev.strixup.ray;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Ray's head runs as a service, with a token made on the node. */
@Component(service = Step.class)
public final class StartHead implements Step<RaySettings> {
  @Override
  public StepSpec<RaySettings> spec() {
    return Ray.step("ray.head", Targets.HEAD)
        .after("toolbox.proof", "network")
        .may("Start Ray's head, now and at every boot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    List<String> role =
        List.of("--head", "--port=" + inspection.settings().port(), "--include-dashboard=false");
    return NodeFiles.USER
        .read(inspection.node(), Ray.TOKEN)
        .filter(token -> !token.isEmpty())
        .map(token -> Ray.daemon(inspection, token, role))
        // A running Ray would refuse every client that has the new token.
        .orElseGet(
            () ->
                Finding.drift(
                    Change.of(
                            "Make Ray's token",
                            Command.script(Ray.class, "new-token.sh", Ray.TOKEN))
                        .interrupting()));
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
