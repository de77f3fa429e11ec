package dev.strixup.llama.server;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.PortFilter;
import dev.strixup.containers.UserService;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.bench.ServerBenchmark;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.ManagedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The service on every node that serves: a supervisor, and the one container that it starts. */
public final class LlamaService {
  public static final UserService UNIT = new UserService("llama");
  public static final Supervisor SUPERVISOR = new Supervisor(new PortFilter(UNIT, 60123));

  private static final List<String> OWN_FILES =
      List.of("supervisor.py", "rounds.py", "program.py", "client.py", "signatures.json");

  private final Inspection<LlamaSettings> inspection;
  private final LlamaSettings settings;
  private final List<Node> members;
  private final Model model;
  private final ServeCommand serve;
  private final Container container;

  LlamaService(Inspection<LlamaSettings> inspection) {
    this.inspection = inspection;
    settings = inspection.settings();
    members = ServedModel.members(inspection);
    model = new ServedModel(settings).require(inspection.head());
    serve =
        new ServeCommand(
            settings,
            model,
            NamedFiles.on(inspection.head(), settings.flags(), Flags.WRITERS),
            members.stream().skip(1).map(node -> inspection.fact(node, Container.ADDRESS)).toList(),
            Container.hasGpu(inspection),
            List.of(inspection.fact(inspection.head(), ReadProgram.OPTIONS).split(" ")),
            ServedModel.tensorSplit(inspection));
    container =
        SUPERVISOR
            .guard()
            .shield(Container.onFabric(inspection))
            .named(UNIT.name())
            .env(settings.env());
  }

  static Optional<Problem> knownCause(String log) {
    return KnownErrors.firstIn(Command.resource(LlamaService.class, "signatures.json"), log);
  }

  UserService.Definition definition() {
    List<ManagedFile> files = new ArrayList<>(SUPERVISOR.parts());
    OWN_FILES.forEach(
        name -> files.add(UNIT.file(name, Command.resource(LlamaService.class, name))));
    files.add(UNIT.file("container.sh", Container.launcher()));
    SUPERVISOR.keyFile(inspection, settings.api()).ifPresent(files::add);
    files.add(
        SUPERVISOR.orders(
            inspection, members, settings.api(), new ServedModel(settings).task(model), orders()));
    return SUPERVISOR.definition("llama.cpp, for strixup", files);
  }

  private Map<String, Object> orders() {
    Map<String, Object> orders = new TreeMap<>();
    orders.put("model", new ServedModel(settings).name());
    orders.put("cluster", agreement());
    orders.put("rpc", List.of(inspection.fact(Container.ADDRESS), LlamaSettings.RPC_PORT));
    // A fall-back to TCP costs little here, so it ends no round.
    orders.put("rdma", false);
    orders.put("gpu", serve.gpu());
    orders.put("stages", Map.of("server", command()));
    return orders;
  }

  private List<String> command() {
    String launcher = UNIT.folder() + "/container.sh";
    if (inspection.node().isHead()) {
      return container.with(mounts()).runThrough(launcher, serve.server());
    }
    String program = inspection.fact(inspection.head(), ReadProgram.WORKER);
    return container.runThrough(
        launcher, serve.worker(program, inspection.fact(Container.ADDRESS)));
  }

  /** Each file by itself, so that one which is a link to elsewhere arrives too. */
  private String[] mounts() {
    Stream<String> ofModel =
        model.files().stream()
            .filter(file -> settings.isFile())
            .map(
                file ->
                    NamedFiles.bind(
                        model.id() + "/" + file.name(),
                        ServeCommand.MOUNTED + "/" + file.name(),
                        false));
    return Stream.concat(ofModel, serve.files().options().stream())
        .distinct()
        .toArray(String[]::new);
  }

  /** The same on all nodes that may form one server, so that old and new builds never meet. */
  private String agreement() {
    List<String> inputs = new ArrayList<>(serve.server());
    inputs.addAll(List.of(model.commit(), container.image(), container.transport()));
    inputs.add(new TreeMap<>(settings.env()).toString());
    return Digest.ofInputs(inputs);
  }

  public static ServerBenchmark benchmark(List<Node> nodes) {
    return ServerBenchmark.of(
        SUPERVISOR,
        nodes,
        LlamaService.class,
        report -> !Json.list(report.fields(), "overRdma", String.class).isEmpty());
  }
}
