package dev.strixup.firmware;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.toolkit.Checklist;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Warns where the nodes differ. That often works, but is the first suspect when one misbehaves. */
@Component(service = Step.class)
public final class CompareNodes implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("firmware.match", NoSettings.class)
        .on(Targets.HEAD)
        .needs(CheckCards.FACT, CheckGpu.KERNEL_FACT, CheckGpu.FIRMWARE_FACT)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Checklist checklist = new Checklist(inspection);
    compare(inspection, CheckCards.FACT, "RDMA cards", checklist);
    compare(inspection, CheckGpu.KERNEL_FACT, "kernels", checklist);
    compare(inspection, CheckGpu.FIRMWARE_FACT, "GPU firmware", checklist);
    return checklist.finding();
  }

  private static void compare(
      Inspection<?> inspection, String fact, String what, Checklist checklist) {
    Map<String, List<String>> nodesByValue = new LinkedHashMap<>();
    for (Node node : inspection.nodes()) {
      nodesByValue
          .computeIfAbsent(inspection.fact(node, fact), key -> new ArrayList<>())
          .add(node.name());
    }
    if (nodesByValue.size() > 1) {
      checklist.warn(
          new Problem(
              "The nodes differ in their " + what,
              nodesByValue.entrySet().stream()
                  .map(group -> String.join(", ", group.getValue()) + ": " + group.getKey())
                  .collect(joining("\n")),
              "Make them match. The slowest node limits the whole cluster."));
    }
  }
}
