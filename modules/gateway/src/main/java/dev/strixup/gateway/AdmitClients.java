package dev.strixup.gateway;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.UserService;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The gateway answers, and passes requests on to the server that the run has just proven. */
@Component(service = Step.class)
public final class AdmitClients extends GatewayStep {
  private static final int SECONDS_TO_START = 10;

  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("ready").after("gateway.service", "gateway.port").build();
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
    // A server on trial is yet to be measured. Another bring-up follows its verdict.
    if (state.get().held() && !inspection.onTrial()) {
      return Finding.drift(Change.of("Let clients in", Scheduler.command("trust")).asProof());
    }
    return Finding.satisfied().note(address.howToReach());
  }

  private static Finding silent(Node head, UserService service) {
    UserService.State unit = service.requireStarted(head);
    if (unit.age() < SECONDS_TO_START && unit.restarts() < SECONDS_TO_START) {
      return Finding.waiting("Starting " + service.name());
    }
    return Finding.needsOperator(
        "The service " + service.name() + " does not answer",
        head.probe(service.log(5, false)).text(),
        "Fix the cause that its log names, and run `strixup apply`.");
  }
}
