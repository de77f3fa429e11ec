package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.UserService;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The gateway answers, and passes requests on to the server that the run has just proven. */
@Component(service = Step.class)
public final class AdmitClients extends GatewayStep {
  private static final int SECONDS_TO_START = 10;
  private static final String NEXT =
      "Next, `strixup connect --for CLIENT` sets up a client, and `strixup bench` measures the speed";

  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("ready").after("gateway.service", "gateway.port").concludes().build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    Node head = inspection.node();
    Address address = new Address(inspection.settings(), head);
    Optional<Scheduler.State> state = new Scheduler(head).state();
    if (state.isEmpty()) {
      return silent(head, Services.SCHEDULER);
    }
    if (!address.answers()) {
      return silent(head, Services.NGINX);
    }
    Optional<Finding> unlinked = unlinked(inspection, state.get());
    if (unlinked.isPresent()) {
      return unlinked.get();
    }
    // A server on trial has not been measured yet. Another bring-up follows when the trial ends.
    if (state.get().held() && !inspection.onTrial()) {
      return Finding.drift(Change.of("Let clients in", Scheduler.command("trust")).asProof());
    }
    return Finding.satisfied().note(address.howToReach()).note(NEXT);
  }

  /**
   * Checks the links to servers on other nodes. The run has already proven each server on its own
   * node, so a failure here means that the gateway cannot reach it.
   */
  private static Optional<Finding> unlinked(
      Inspection<GatewaySettings> inspection, Scheduler.State state) {
    Node head = inspection.node();
    for (Scope server :
        inspection.settings().placement().map(Placement::servers).orElse(List.of())) {
      JsonObject listed = state.server(server.number());
      boolean reached = !listed.getString("state", "absent").matches("absent|failed");
      if (!reached && !server.nodes().get(0).equals(head.name())) {
        return Optional.of(
            isStarting(head, Services.LINKS)
                ? Finding.waiting("Connecting to " + server.nodes().get(0))
                : Finding.needsOperator(
                    "The gateway cannot reach %s on %s"
                        .formatted(server.label(), server.nodes().get(0)),
                    (listed.getString("failure", "")
                            + "\n"
                            + head.probe(Services.LINKS.log(5, false)).text())
                        .strip(),
                    "The head must be able to log in to that node over the fabric, and"
                        + " the node's sshd must enable AllowStreamLocalForwarding. Then run"
                        + " `strixup apply`."));
      }
    }
    return Optional.empty();
  }

  /**
   * Whether the service is still starting. Restarts are counted too, because a service that keeps
   * crashing always has a short uptime.
   */
  private static boolean isStarting(Node head, UserService service) {
    UserService.State unit = service.requireStarted(head);
    return unit.age() < SECONDS_TO_START && unit.restarts() < SECONDS_TO_START;
  }

  private static Finding silent(Node head, UserService service) {
    if (isStarting(head, service)) {
      return Finding.waiting("Starting " + service.name());
    }
    return Finding.needsOperator(
        "The service " + service.name() + " does not answer",
        head.probe(service.log(5, false)).text(),
        "Fix the cause that its log names, and run `strixup apply`.");
  }
}
