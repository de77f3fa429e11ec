package dev.strixup.toolbox;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Output;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Checklist;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;

/** Checks the GPU, the RDMA device and the memlock limit from inside a service's container. */
@Component(service = Step.class)
public final class ProveContainer implements Step<ToolboxSettings> {
  /** Matches the errors of crun and runc. */
  private static final Pattern NO_BASH =
      Pattern.compile("executable file `bash` not found|\"bash\": executable file not found");

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.proof", ToolboxSettings.class)
        .after("toolbox.image", "firmware", "network")
        .needs(Container.IMAGE, Container.ACCELERATOR, Container.ADDRESS, Container.TRANSPORT)
        .needs(Container.STORED)
        .uses(Container.CACHE)
        .checks("container-gpu", "container-rdma", "memlock")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    boolean gpu = Container.hasGpu(inspection);
    if (gpu && !inspection.node().probe(Command.of("test", "-e", "/dev/kfd")).ok()) {
      return Finding.needsOperator(
          "There is no AMD GPU for containers: /dev/kfd is absent",
          "",
          "Look for amdgpu errors in `journalctl -k`. Without a GPU, set toolbox.accelerator to cpu"
              + " and name an image built for processors.");
    }
    Container container = Container.onFabric(inspection);
    return ContainerFailure.explain(
        inspection, List.of(inspection.node()), () -> prove(inspection, container, gpu));
  }

  private static Finding prove(
      Inspection<ToolboxSettings> inspection, Container container, boolean gpu) {
    String script = Command.resource(ProveContainer.class, "inside.sh");
    Output output =
        inspection
            .node()
            .probe(
                container
                    .runAsService(List.of("bash", "-c", script))
                    .withTimeout(Duration.ofMinutes(10)));
    ContainerReport view = ContainerReport.parse(output.stdout());
    if (NO_BASH.matcher(output.stderr()).find()) {
      return Finding.satisfied()
          .note("The image has no bash, so its devices are not checked from inside a container");
    }
    if (!view.complete()) {
      return Finding.needsOperator(
          "A container of the image does not start", output.tail(), Causes.remedy(output.tail()));
    }
    Checklist checks = new Checklist(inspection);
    if (gpu) {
      view.checkGpu(checks);
    } else {
      checks.note("No GPU is used: toolbox.accelerator is cpu");
    }
    if (container.usesRdma()) {
      view.checkRdma(checks);
      view.checkMemlock(checks);
    }
    return checks.finding();
  }
}
