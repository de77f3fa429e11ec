package dev.strixup.llama.server;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.llama.model.Allowance;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Launch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The service on every node that serves: a supervisor, and the one container that it starts. */
public final class LlamaService {
  private static final List<String> OWN_FILES = List.of("supervisor.py", "log_rules.py");

  private final Inspection<LlamaSettings> inspection;
  private final LlamaSettings settings;
  private final Model model;
  private final ServeCommand serve;
  private final Container container;

  LlamaService(Inspection<LlamaSettings> inspection, Model model, NamedFiles files) {
    this.inspection = inspection;
    settings = inspection.settings();
    List<Node> members = ServedModel.members(inspection);
    this.model = model;
    serve =
        new ServeCommand(
            settings,
            model,
            files,
            members.stream().skip(1).map(node -> inspection.fact(node, Container.ADDRESS)).toList(),
            Container.hasGpu(inspection),
            List.of(inspection.fact(inspection.head(), ReadProgram.OPTIONS).split(" ")),
            ServedModel.tensorSplit(inspection),
            Allowance.of(inspection));
    container = settings.supervisor().container(inspection).env(settings.env());
  }

  static KnownErrors knownErrors() {
    return KnownErrors.beside(LlamaService.class);
  }

  Launch launch() {
    Map<String, Object> config = new TreeMap<>();
    config.put("listens", List.of(inspection.fact(Container.ADDRESS), settings.rpcPort()));
    config.put("capacity", ServeCommand.CAPACITY);
    config.put("slots", new ServedModel(settings).slots());
    config.put("gpu", serve.gpu());
    return new Launch(
        OWN_FILES.stream()
            .map(
                name ->
                    settings.names().unit().file(name, Command.resource(LlamaService.class, name)))
            .toList(),
        knownErrors(),
        new ServedModel(settings).task(model),
        agreement(),
        Map.of("server", command()),
        config);
  }

  private List<String> command() {
    if (inspection.node().isHead()) {
      return settings.supervisor().stage(container.with(mounts()), serve.server());
    }
    String program = inspection.fact(inspection.head(), ReadProgram.WORKER);
    return settings
        .supervisor()
        .stage(container, serve.worker(program, inspection.fact(Container.ADDRESS)));
  }

  private String[] mounts() {
    return Stream.of(
            mounts(model, ServeCommand.MOUNTED),
            model.draft().stream().flatMap(draft -> mounts(draft, ServeCommand.DRAFT_MOUNTED)),
            serve.files().options().stream())
        .flatMap(options -> options)
        .distinct()
        .toArray(String[]::new);
  }

  /** Mounts each file separately, so that symbolic links to other folders work too. */
  private static Stream<String> mounts(Model model, String inside) {
    return model.files().stream()
        .filter(file -> model.isFolder())
        .map(
            file ->
                NamedFiles.bind(model.id() + "/" + file.name(), inside + "/" + file.name(), false));
  }

  private List<String> agreement() {
    List<String> inputs = new ArrayList<>(serve.server());
    inputs.addAll(List.of(model.commit(), container.image(), container.transport()));
    inputs.add(new TreeMap<>(settings.env()).toString());
    return inputs;
  }
}
