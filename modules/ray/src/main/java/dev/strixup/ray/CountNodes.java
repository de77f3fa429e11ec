package dev.strixup.ray;

import static java.util.stream.Collectors.joining;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.UserService;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that Ray lists every node exactly once, with its GPU. A running unit does not prove that.
 */
@Component(service = Step.class)
public final class CountNodes implements Step<RaySettings> {
  private static final int SECONDS_TO_JOIN = 180;
  private static final int CRASHES = 5;

  @Override
  public StepSpec<RaySettings> spec() {
    return Ray.step("ray.joined", Targets.HEAD)
        .after("ray.head", "ray.workers")
        .gives("ray.address", "ray.token-file", "ray.service", "ray.env")
        .build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    return ContainerFailure.explain(inspection, inspection.nodes(), () -> count(inspection));
  }

  private static Finding count(Inspection<RaySettings> inspection) {
    Output answer = inspection.node().probe(Ray.client(inspection, 90, List.of("nodes")));
    Optional<JsonObject> listing = Json.after("nodes: ", answer.stdout());
    if (listing.isEmpty()) {
      return absent(inspection, List.of(inspection.head()), answer.tail());
    }
    List<JsonObject> live = Json.list(listing.get(), "live", JsonObject.class);
    List<Node> missing =
        inspection.nodes().stream().filter(node -> !joined(inspection, node, live)).toList();
    if (!missing.isEmpty()) {
      return absent(inspection, missing, answer.tail());
    }
    int gpus = live.stream().mapToInt(node -> node.getInt("gpus")).sum();
    return Finding.satisfied()
        .fact("ray.address", Ray.address(inspection))
        .fact("ray.token-file", Ray.TOKEN_INSIDE)
        .fact("ray.service", Ray.SERVICE.name())
        .fact("ray.env", JsonWriter.string(new TreeMap<>(inspection.settings().env())))
        .note("Ray lists %d live node(s) and %d GPU(s)".formatted(live.size(), gpus));
  }

  // A node that has just restarted is listed twice until its old entry times out.
  private static boolean joined(
      Inspection<RaySettings> inspection, Node node, List<JsonObject> live) {
    String address = inspection.fact(node, Container.ADDRESS);
    List<JsonObject> entries =
        live.stream().filter(entry -> address.equals(entry.getString("address"))).toList();
    return entries.size() == 1
        && (!Container.hasGpu(inspection) || entries.get(0).getInt("gpus") > 0);
  }

  private static Finding absent(
      Inspection<RaySettings> inspection, List<Node> missing, String answer) {
    long headAge = Ray.SERVICE.state(inspection.head()).age();
    List<Node> stuck = missing.stream().filter(node -> isStuck(node, headAge)).toList();
    if (stuck.isEmpty()) {
      return Finding.waiting("Waiting for Ray on " + names(missing));
    }
    Node first = stuck.get(0);
    String log = first.probe(Ray.SERVICE.log(20, false)).text();
    return Finding.drift(
            Change.of(
                    "Restart Ray on " + names(stuck),
                    shell -> stuck.forEach(node -> shell.on(node).run(Ray.SERVICE.restart())))
                .interrupting())
        .because(
            new Problem(
                "Ray does not list " + names(stuck) + " as alive",
                (answer + "\nThe log of " + first.name() + ":\n" + log).strip(),
                KnownErrors.shared()
                    .firstIn(first, log)
                    .map(known -> known.problem() + ". " + known.remedy())
                    .orElse(
                        "The cause is not known. `strixup logs --service ray` shows more, and"
                            + " `strixup doctor` tests the link.")));
  }

  private static boolean isStuck(Node node, long headAge) {
    UserService.State state = Ray.SERVICE.requireStarted(node);
    return state.restarts() >= CRASHES || Math.min(state.age(), headAge) >= SECONDS_TO_JOIN;
  }

  private static String names(List<Node> nodes) {
    return nodes.stream().map(Node::name).collect(joining(", "));
  }
}
