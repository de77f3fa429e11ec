package dev.strixup.vllm.server;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.serving.service.Launch;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.vllm.model.ModelTask;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The service on every node that serves: a supervisor, and the containers that it starts. */
public final class VllmService {
  private static final String ALL_REDUCE = "all-reduce";
  private static final String AWAIT_RAY = "wait for Ray";

  private final Inspection<VllmSettings> inspection;
  private final VllmSettings settings;
  private final RankLayout layout;
  private final ServeCommand serve;
  private final RayClient ray;
  private final Map<String, String> variables;
  private final Container container;
  private final int rank;

  VllmService(Inspection<VllmSettings> inspection, Model model, NamedFiles files) {
    this.inspection = inspection;
    layout = RankLayout.of(inspection);
    settings = inspection.settings();
    rank = inspection.node().index();
    serve = ServeCommand.of(inspection, layout, model, files);
    ray = new RayClient(inspection);
    // Ranks that Ray starts inherit Ray's variables, so the all-reduce test gets them too.
    variables = serve.variables(layout.onRay() ? ray.variables() : Map.of());
    if (inspection.fact(Container.TRANSPORT).equals("infiniband")) {
      settings
          .measuredDefault("env-on-infiniband")
          .ifPresent(
              it ->
                  it.getObject("env")
                      .forEach((name, value) -> variables.putIfAbsent(name, value.toString())));
    }
    container = settings.supervisor().container(inspection).env(variables);
  }

  Launch launch() {
    List<ManagedFile> files = new ArrayList<>(List.of(program("supervisor.py")));
    files.add(program("log_rules.py"));
    files.add(program("await_ray.py"));
    files.add(settings.names().unit().file("allreduce.py", Container.allReduceProgram()));
    Task task = ModelTask.of(serve.model(), settings).task();
    Map<String, List<String>> stages = stages();
    return new Launch(files, knownErrors(), task, agreement(), stages, config(stages.keySet()));
  }

  /**
   * Returns the known errors that are specific to vLLM, followed by those that it shares with Ray.
   */
  static KnownErrors knownErrors() {
    return KnownErrors.beside(VllmService.class).then(KnownErrors.shared());
  }

  private ManagedFile program(String name) {
    return settings.names().unit().file(name, Command.resource(VllmService.class, name));
  }

  private Map<String, Object> config(Set<String> stages) {
    Map<String, Object> config = new TreeMap<>();
    config.put("slots", ServeCommand.SLOTS);
    config.put("rdma", container.usesRdma() && serve.gpu());
    config.put("checks", Stream.of(ALL_REDUCE, AWAIT_RAY).filter(stages::contains).toList());
    if (layout.onRay()) {
      config.put("reset", List.of("systemctl", "--user", "try-restart", ray.service()));
      config.put("rankContainers", List.of(settings.names().unit().name(), ray.service()));
    }
    return config;
  }

  private Map<String, List<String>> stages() {
    Map<String, List<String>> stages = new TreeMap<>();
    if (layout.members() > 1) {
      List<String> program = python("allreduce.py");
      program.add(inspection.fact(inspection.head(), Container.ACCELERATOR));
      program.addAll(
          List.of(
              headAddress() + ":" + settings.allReducePort(), "" + rank, "" + layout.members()));
      // Only RCCL's log shows which network it used.
      Container verbose =
          container.env(Map.of("NCCL_DEBUG", "INFO", "NCCL_DEBUG_SUBSYS", "INIT,NET"));
      stages.put(ALL_REDUCE, settings.supervisor().stage(verbose, program));
    }
    List<String> server = serve.words(rank, headAddress());
    Map<String, String> vocabulary = FetchVocabulary.variables(inspection);
    String[] files =
        rank == 0 ? serve.files().named().options().toArray(String[]::new) : new String[0];
    if (!layout.onRay()) {
      stages.put(
          "server", settings.supervisor().stage(container.with(files).env(vocabulary), server));
    } else if (rank == 0) {
      Container client = ray.connect(container);
      List<String> wait = python("await_ray.py");
      wait.add("" + layout.ranks());
      wait.addAll(addresses());
      stages.put(AWAIT_RAY, settings.supervisor().stage(client, wait));
      Container driver = client.with(files).env(vocabulary).env(RayClient.forRanks(variables));
      stages.put("server", settings.supervisor().stage(driver, server));
    }
    return stages;
  }

  private List<String> agreement() {
    List<String> inputs = new ArrayList<>(serve.words(1, headAddress()));
    inputs.addAll(addresses());
    inputs.addAll(List.of(container.image(), container.transport(), variables.toString()));
    return inputs;
  }

  private List<String> addresses() {
    return layout.members(inspection).stream()
        .map(node -> inspection.fact(node, Container.ADDRESS))
        .toList();
  }

  private String headAddress() {
    return inspection.fact(inspection.head(), Container.ADDRESS);
  }

  private List<String> python(String program) {
    return new ArrayList<>(
        List.of("python3", settings.names().unit().folderInside() + "/" + program));
  }
}
