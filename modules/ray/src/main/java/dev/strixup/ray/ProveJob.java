package dev.strixup.ray;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.containers.KnownErrors;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Runs a real Ray job that all-reduces across every node, once after each boot and each change to
 * Ray.
 */
@Component(service = Step.class)
public final class ProveJob implements Step<RaySettings> {
  private static final String JOB = "ray-all-reduce";

  @Override
  public StepSpec<RaySettings> spec() {
    // The fact is not read. It makes doctor skip the proof while a node has not joined.
    return Ray.step("ray.proof", Targets.HEAD).needs("ray.address").build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    return ContainerFailure.explain(inspection, inspection.nodes(), () -> prove(inspection));
  }

  private static Finding prove(Inspection<RaySettings> inspection) {
    List<String> arguments =
        new ArrayList<>(List.of("all-reduce", inspection.fact(Container.ACCELERATOR)));
    List<String> circumstances = new ArrayList<>();
    for (Node node : inspection.nodes()) {
      arguments.add(inspection.fact(node, Container.ADDRESS));
      circumstances.add(node.read(Command.of("cat", "/proc/sys/kernel/random/boot_id")));
      circumstances.add(Ray.SERVICE.state(node).inputs());
    }
    // A job is identified by its command, so the digest invalidates the result after a reboot or a
    // change to Ray.
    arguments.add(1, Digest.ofInputs(circumstances));
    Job job = new Job(JOB, Ray.client(inspection, 660, arguments));
    Job.State state = job.state(inspection.node());
    if (state.phase() == Job.Phase.RUNNING) {
      return Finding.waiting("All-reducing across the nodes in a Ray job");
    }
    Optional<Finding> proven =
        Json.after("all-reduce: ", state.log())
            .map(
                result ->
                    Finding.satisfied()
                        .note(
                            "A Ray job all-reduced 4 MiB across %d node(s) with %s in %s ms"
                                .formatted(
                                    result.getInt("ranks"),
                                    result.getString("backend"),
                                    result.get("millis"))));
    Finding.Drift run = Finding.drift(job.start("All-reduce in a Ray job").asProof());
    return proven.orElse(
        state.phase() == Job.Phase.NOT_STARTED ? run : run.because(why(inspection.node(), state)));
  }

  @Override
  public Removal removal(Inspection<RaySettings> inspection, Removal.Depth depth) {
    return new Job(JOB, Command.of("ray")).removal(inspection.node(), depth);
  }

  private static Problem why(Node head, Job.State state) {
    return KnownErrors.shared()
        .explain(
            head,
            "A Ray job could not all-reduce across the nodes",
            state.log(),
            "For more, set NCCL_DEBUG: INFO under ray.env.");
  }
}
