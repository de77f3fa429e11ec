package dev.strixup.vllm;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.toolkit.NodeFiles;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** An API that the user has exposed is open in firewalld's default zone, and only then. */
@Component(service = Step.class)
public final class OpenPort implements Step<VllmSettings> {
  // A port that was open already is the user's, so only what is noted here is closed again.
  private static final String NOTE = ".local/state/strixup/opened-port";

  private record Opening(String zone, String port) {
    Command command(String verb, boolean permanent) {
      Command command =
          Command.of("firewall-cmd", "--zone=" + zone, "--" + verb + "-port=" + port).asRoot();
      return permanent ? command.with("--permanent") : command;
    }
  }

  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.port", VllmSettings.class)
        .on(Targets.HEAD)
        .after("vllm.service")
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    Node node = inspection.node();
    VllmSettings settings = inspection.settings();
    Optional<Opening> noted = noted(node);
    Optional<String> zone =
        settings.isExposed() || noted.isPresent() ? defaultZone(node) : Optional.empty();
    if (zone.isEmpty()) {
      return Finding.satisfied();
    }
    Opening wanted = new Opening(zone.get(), settings.port() + "/tcp");
    if (noted.isPresent() && !(settings.isExposed() && noted.get().equals(wanted))) {
      return Finding.drift(close(noted.get()));
    }
    if (node.probe(wanted.command("query", true)).ok()
        && node.probe(wanted.command("query", false)).ok()) {
      return Finding.satisfied();
    }
    return Finding.drift(
        Change.of(
            "Open " + wanted.port() + " in the zone " + wanted.zone(),
            NodeFiles.USER.write(NOTE, "644", wanted.zone() + " " + wanted.port() + "\n"),
            wanted.command("add", true),
            wanted.command("add", false)));
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    Node node = inspection.node();
    return Removal.of(
        noted(node).filter(opening -> defaultZone(node).isPresent()).map(OpenPort::close).stream()
            .toList());
  }

  private static Change close(Opening opening) {
    return Change.of(
        "Close " + opening.port() + " in the zone " + opening.zone(),
        opening.command("remove", true),
        opening.command("remove", false),
        NodeFiles.USER.delete(NOTE));
  }

  private static Optional<String> defaultZone(Node node) {
    Output zone = node.probe(Command.of("firewall-cmd", "--get-default-zone").asRoot());
    return zone.ok() ? Optional.of(zone.text()) : Optional.empty();
  }

  private static Optional<Opening> noted(Node node) {
    return NodeFiles.USER
        .read(node, NOTE)
        .map(text -> text.strip().split(" "))
        .filter(words -> words.length == 2)
        .map(words -> new Opening(words[0], words[1]));
  }
}
