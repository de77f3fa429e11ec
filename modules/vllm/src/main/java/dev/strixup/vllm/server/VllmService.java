package dev.strixup.vllm.server;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.PortFilter;
import dev.strixup.containers.UserService;
import dev.strixup.serving.bench.ServerBenchmark;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.vllm.model.ModelTask;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.settings.Ports;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The service on every node that serves: a supervisor, and the containers that it starts. */
public final class VllmService {
  public static final UserService UNIT = new UserService("vllm");
  static final PortFilter GUARD = new PortFilter(UNIT, 60122);
  public static final Supervisor SUPERVISOR = new Supervisor(GUARD);

  private static final String LAUNCHER = UNIT.folder() + "/container.sh";

  private final Inspection<VllmSettings> inspection;
  private final VllmSettings settings;
  private final RankLayout layout;
  private final ServeCommand serve;
  private final RayClient ray;
  private final Map<String, String> variables;
  private final Container container;
  private final int rank;

  VllmService(Inspection<VllmSettings> inspection, RankLayout layout) {
    this.inspection = inspection;
    this.layout = layout;
    settings = inspection.settings();
    rank = inspection.node().index();
    serve = ServeCommand.of(inspection, layout);
    ray = new RayClient(inspection);
    // Ranks that Ray starts have its variables, so the all-reduce before them gets those too.
    variables = serve.variables(layout.onRay() ? ray.variables() : Map.of());
    container = GUARD.shield(Container.onFabric(inspection)).named(UNIT.name()).env(variables);
  }

  public static ServerBenchmark benchmark(List<Node> nodes) {
    return ServerBenchmark.of(SUPERVISOR, nodes, VllmService.class, ProveCompletion::sawRdma);
  }

  UserService.Definition definition() {
    List<ManagedFile> files = new ArrayList<>(List.of(program("", "supervisor.py")));
    files.addAll(SUPERVISOR.parts());
    files.add(program("", "await_ray.py"));
    files.add(UNIT.file("container.sh", Container.launcher()));
    files.add(UNIT.file("allreduce.py", Container.allReduceProgram()));
    files.add(UNIT.file("signatures.json", signatures()));
    if (keyed()) {
      files.add(program("key/", "strixup_key.py"));
      files.add(program("key/", "with-key.sh"));
    }
    SUPERVISOR.keyFile(inspection, settings.api()).ifPresent(files::add);
    files.add(
        SUPERVISOR.orders(
            inspection,
            layout.members(inspection),
            settings.api(),
            ModelTask.of(serve.model(), settings).task(),
            orders()));
    return SUPERVISOR.definition("vLLM, for strixup", files);
  }

  /** The log phrases of vLLM alone, and then those that it shares with Ray. */
  static String signatures() {
    List<JsonObject> all =
        Stream.of(Command.resource(VllmService.class, "signatures.json"), KnownErrors.json())
            .map(text -> Json.object(text).orElseThrow())
            .flatMap(file -> Json.list(file, "signatures", JsonObject.class).stream())
            .toList();
    return JsonWriter.string(Map.of("signatures", all));
  }

  private static ManagedFile program(String folder, String name) {
    return UNIT.file(folder + name, Command.resource(VllmService.class, name));
  }

  private Map<String, Object> orders() {
    Map<String, Object> orders = new TreeMap<>();
    orders.put("model", settings.model());
    orders.put("cluster", agreement());
    orders.put("rdma", container.usesRdma() && serve.gpu());
    orders.put("stages", stages());
    orders.put(
        "restartRay",
        layout.onRay() ? List.of("systemctl", "--user", "try-restart", ray.service()) : List.of());
    return orders;
  }

  private Map<String, List<String>> stages() {
    Map<String, List<String>> stages = new TreeMap<>();
    if (layout.members() > 1) {
      List<String> program = python("allreduce.py");
      program.add(inspection.fact(inspection.head(), Container.ACCELERATOR));
      program.addAll(
          List.of(headAddress() + ":" + Ports.ALL_REDUCE, "" + rank, "" + layout.members()));
      // Only its log tells which network RCCL took.
      Container verbose =
          container.env(Map.of("NCCL_DEBUG", "INFO", "NCCL_DEBUG_SUBSYS", "INIT,NET"));
      stages.put("all-reduce", verbose.runThrough(LAUNCHER, program));
    }
    List<String> server = new ArrayList<>();
    if (keyed()) {
      server.addAll(List.of("bash", UNIT.folderInside() + "/key/with-key.sh"));
    }
    server.addAll(serve.words(rank, headAddress()));
    Map<String, String> vocabulary = FetchVocabulary.variables(inspection);
    String[] files =
        rank == 0 ? serve.files().named().options().toArray(String[]::new) : new String[0];
    if (!layout.onRay()) {
      stages.put("server", container.with(files).env(vocabulary).runThrough(LAUNCHER, server));
    } else if (rank == 0) {
      Container client = ray.connect(container);
      List<String> wait = python("await_ray.py");
      wait.add("" + layout.ranks());
      wait.addAll(addresses());
      stages.put("wait for Ray", client.runThrough(LAUNCHER, wait));
      Container driver = client.with(files).env(vocabulary).env(RayClient.forRanks(variables));
      stages.put("server", driver.runThrough(LAUNCHER, server));
    }
    return stages;
  }

  /** The same on all nodes that may form one server, so that old and new ranks never meet. */
  private String agreement() {
    List<String> inputs = new ArrayList<>(serve.words(1, headAddress()));
    inputs.addAll(addresses());
    inputs.addAll(List.of(container.image(), container.transport(), variables.toString()));
    return Digest.ofInputs(inputs);
  }

  private boolean keyed() {
    return rank == 0 && settings.apiKey().isPresent();
  }

  private List<String> addresses() {
    return layout.members(inspection).stream()
        .map(node -> inspection.fact(node, Container.ADDRESS))
        .toList();
  }

  private String headAddress() {
    return inspection.fact(inspection.head(), Container.ADDRESS);
  }

  private static List<String> python(String program) {
    return new ArrayList<>(List.of("python3", UNIT.folderInside() + "/" + program));
  }
}
