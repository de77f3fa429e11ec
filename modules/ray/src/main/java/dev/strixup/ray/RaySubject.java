package dev.strixup.ray;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.containers.Variables;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Ray's part of {@code validate}, {@code status} and {@code logs}. */
@Component(service = Subject.class)
public final class RaySubject implements Subject<RaySettings> {
  private static final int AGENT_PORT = 52365;

  @Override
  public Class<RaySettings> settings() {
    return RaySettings.class;
  }

  @Override
  public Map<String, String> validate(RaySettings settings, List<String> nodeNames) {
    Variables.refuseSecrets(settings.env());
    return Map.of();
  }

  @Override
  public Map<String, Integer> ports(RaySettings settings) {
    return Map.of("port", settings.port(), "Ray's agent", AGENT_PORT);
  }

  @Override
  public List<Table> status(Inspection<RaySettings> inspection) {
    Node node = inspection.node();
    String role = node.isHead() ? "head" : "worker";
    return List.of(Ray.SERVICE.statusRow(node, Ray.SERVICE.state(node).summary(), role));
  }

  @Override
  public List<Log> logs(RaySettings settings, int lines, boolean follow) {
    return List.of(new Log("ray", Targets.ALL, Ray.SERVICE.log(lines, follow)));
  }
}
