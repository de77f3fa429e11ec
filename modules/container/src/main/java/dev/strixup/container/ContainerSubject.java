package dev.strixup.container;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.containers.Variables;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.serving.steps.SupervisedSubject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.osgi.service.component.annotations.Component;

/**
 * Supports the commands other than {@code apply} for a container. strixup does not know a
 * container's weights or metrics.
 */
@Component(service = Subject.class)
public final class ContainerSubject extends SupervisedSubject<ContainerSettings> {
  public ContainerSubject() {
    super(new Gauges() {});
  }

  @Override
  public Class<ContainerSettings> settings() {
    return ContainerSettings.class;
  }

  @Override
  public Map<String, String> validate(ContainerSettings settings, List<String> nodeNames) {
    Variables.refuseSecrets(settings.env());
    return Map.of();
  }

  /** The gateway replaces this endpoint's address with its own. */
  @Override
  public Endpoint endpoint(Inspection<ContainerSettings> inspection) {
    ContainerSettings settings = inspection.settings();
    Optional<String> accepted =
        settings
            .supervisor()
            .report(inspection.head())
            .filter(report -> settings.scope().isEmpty())
            .flatMap(SupervisorReport::proof)
            .map(proof -> proof.getString(ProveAnswer.ACCEPTED_NAME));
    return new Endpoint(
        settings.listen(),
        settings.port(),
        accepted.or(settings::servedName).orElse("default"),
        settings.apiKey().isPresent(),
        settings.task().note().stream().toList());
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<ContainerSettings> inspection) {
    return Optional.empty();
  }

  @Override
  public List<Table> catalog(Optional<ContainerSettings> settings, List<Node> nodes) {
    return List.of();
  }

  @Override
  public List<Table> fit(Inspection<ContainerSettings> inspection, String model) {
    throw unknownSize("See the image's own documentation.");
  }

  @Override
  public List<Integer> nodeCounts(ContainerSettings settings, int most) {
    return List.of(1);
  }

  @Override
  public IntToLongFunction bytesPerNode(Inspection<ContainerSettings> inspection) {
    throw unknownSize("Set memory-gib beside the model's container section, like memory-gib: 20.");
  }

  private static StepFailure unknownSize(String remedy) {
    return new StepFailure(
        new Problem("strixup cannot estimate the memory that a container needs", "", remedy));
  }
}
