package dev.strixup.ray;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;

/**
 * Warns about a Ray that was started by hand without a token. This step needs no facts, so that
 * {@code doctor} can always run it.
 */
@Component(service = Step.class)
public final class FindOpenRay implements Step<RaySettings> {
  private static final Pattern LISTENER =
      Pattern.compile(
          "LISTEN\\s+\\d+\\s+\\d+\\s+(\\S+)\\s.*\\(\"(gcs_server|raylet)\",pid=(\\d+),.*");

  private record Listener(String address, String program, String environment) {}

  @Override
  public StepSpec<RaySettings> spec() {
    return StepSpec.of("ray.exposure", RaySettings.class).build();
  }

  @Override
  public Finding inspect(Inspection<RaySettings> inspection) {
    List<Listener> open = withoutToken(inspection.node());
    if (open.isEmpty()) {
      return Finding.satisfied();
    }
    return Finding.satisfied()
        .warning(
            new Problem(
                "A Ray that strixup did not start has open ports and sets no token, so"
                    + " anyone who reaches them can run code on the node",
                open.stream()
                    .map(each -> each.program + " on " + each.address)
                    .collect(joining("\n")),
                "Fedora Workstation's firewall lets these ports through from the LAN. Stop it with"
                    + " `ray stop`; strixup apply then starts one that answers only the nodes."));
  }

  private static List<Listener> withoutToken(Node node) {
    List<Listener> listeners =
        node.probe(Command.of("ss", "-Hltnp").asRoot())
            .stdout()
            .lines()
            .map(LISTENER::matcher)
            .filter(Matcher::matches)
            .map(
                line ->
                    new Listener(
                        line.group(1), line.group(2), "/proc/" + line.group(3) + "/environ"))
            .filter(each -> !each.address.matches("(\\[::ffff:)?127\\..*|\\[::1\\].*"))
            .toList();
    if (listeners.isEmpty()) {
      return listeners;
    }
    // grep prints only the names of the files without a match: an environment may hold secrets.
    Command lacking =
        Command.of("grep", "-Lsizx", "RAY_AUTH_MODE=token")
            .with(listeners.stream().map(Listener::environment).distinct().toList());
    List<String> unguarded = node.probe(lacking.asRoot()).stdout().lines().toList();
    return listeners.stream().filter(each -> unguarded.contains(each.environment)).toList();
  }
}
