package dev.strixup.container;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.UserService;
import dev.strixup.serving.UsedCaches;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Launch;
import dev.strixup.serving.service.SecretVariables;
import dev.strixup.serving.service.Supervisor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** The head runs the image under a supervisor, and no other node does. */
@Component(service = Step.class)
public final class RunServer implements Step<ContainerSettings> {
  private static final String CACHE_INSIDE = "/root/.cache/huggingface/hub";

  /**
   * Well below systemd-socket-proxyd's limit of 256 connections. The gateway queues further
   * requests.
   */
  private static final int CAPACITY = 100;

  @Override
  public StepSpec<ContainerSettings> spec() {
    return StepSpec.of("container.service", ContainerSettings.class)
        .displaces()
        .after("toolbox.proof", "network", "gateway.settings")
        .before("gateway.service")
        .checks(Supervisor.ANSWER_CHECK)
        .needs(Container.IMAGE, Container.ACCELERATOR, Container.ADDRESS, Container.TRANSPORT)
        .needs(Container.CACHE)
        .may("Start or restart the model server, and start it at every boot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ContainerSettings> inspection) {
    if (!inspection.node().isHead()) {
      List<Change> stop = removal(inspection, Removal.Depth.STOP).changes();
      return stop.isEmpty() ? Finding.satisfied() : Finding.drift(stop);
    }
    Supervisor supervisor = inspection.settings().supervisor();
    Finding finding = supervisor.inspect(ContainerSettings.TITLE, inspection, launch(inspection));
    return finding instanceof Finding.Satisfied satisfied
        ? SecretVariables.of(inspection).notApplied().map(satisfied::warning).orElse(satisfied)
        : finding;
  }

  @Override
  public boolean holdsTrust() {
    return true;
  }

  @Override
  public Removal removal(Inspection<ContainerSettings> inspection, Removal.Depth depth) {
    return inspection.settings().names().filter().removalWithService(inspection.node(), depth);
  }

  private static Launch launch(Inspection<ContainerSettings> inspection) {
    ContainerSettings settings = inspection.settings();
    UserService unit = settings.names().unit();
    return new Launch(
        Stream.of("supervisor.py", "client.py", "serve.sh")
            .map(name -> unit.file(name, Command.resource(RunServer.class, name)))
            .toList(),
        KnownErrors.beside(RunServer.class),
        settings.task(),
        List.of(),
        Map.of("server", command(inspection)),
        Map.of("capacity", CAPACITY));
  }

  private static List<String> command(Inspection<ContainerSettings> inspection) {
    ContainerSettings settings = inspection.settings();
    String home = UsedCaches.of(inspection.node()).home();
    Container container =
        settings
            .supervisor()
            .container(inspection)
            .with(NamedFiles.bind(inspection.fact(Container.CACHE), CACHE_INSIDE, true))
            .env(Map.of("HF_HUB_CACHE", CACHE_INSIDE))
            .env(settings.env());
    List<String> words = new ArrayList<>();
    words.addAll(List.of("/bin/bash", settings.names().unit().folder() + "/serve.sh"));
    words.addAll(List.of(settings.names().socket(), Integer.toString(settings.port())));
    words.addAll(container.options());
    settings.mounts().forEach(mount -> words.add(Mount.parse(mount).from(home).option()));
    if (!settings.command().isEmpty()) {
      words.add("--entrypoint=" + JsonWriter.string(settings.command().subList(0, 1)));
    }
    words.add(container.image());
    words.addAll(settings.command().stream().skip(1).toList());
    words.addAll(settings.args());
    return words;
  }
}
