package dev.strixup.gateway;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.UserService;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** nginx, the scheduler and any links to other nodes run, and start at boot. */
@Component(service = Step.class)
public final class RunGateway extends GatewayStep {
  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("service")
        .after("gateway.settings")
        .may("Start the gateway, now and at every boot")
        .build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    Node head = inspection.node();
    Map<UserService, UserService.Definition> wanted = new LinkedHashMap<>();
    wanted.put(Services.SCHEDULER, Services.scheduler());
    wanted.put(Services.NGINX, Services.nginx());
    // The links service is never stopped here, since a server that is being moved may still answer
    // through it.
    if (!ModelsFile.otherHeads(inspection).isEmpty()) {
      wanted.put(Services.LINKS, Services.links());
    }
    boolean outdated = Services.SCHEDULER.staysAsInstalled(inspection, Services.scheduler());
    for (Map.Entry<UserService, UserService.Definition> service : wanted.entrySet()) {
      Optional<Finding.Drift> due =
          outdated
              ? service.getKey().driftAsInstalled(head)
              : service.getKey().drift(head, service.getValue());
      if (due.isPresent()) {
        return due.get();
      }
    }
    return outdated
        ? Finding.satisfied().warning(Services.SCHEDULER.notApplied())
        : Finding.satisfied();
  }

  @Override
  Finding beforeFirstApply() {
    return Finding.satisfied().warning(Services.NGINX.notApplied());
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  /** A purge of nginx's service also deletes the {@link SettingsFiles}. */
  @Override
  public Removal removal(Inspection<GatewaySettings> inspection, Removal.Depth depth) {
    Node head = inspection.node();
    List<Removal> parts = new ArrayList<>(List.of(Services.NGINX.removal(head, depth)));
    parts.add(Services.SCHEDULER.removal(head, depth));
    parts.add(Services.LINKS.removal(head, depth));
    if (depth == Removal.Depth.PURGE) {
      parts.add(Services.socketUnit().removal(head));
    }
    return new Removal(
        parts.stream().flatMap(part -> part.changes().stream()).toList(),
        parts.stream().flatMap(part -> part.left().stream()).toList());
  }
}
