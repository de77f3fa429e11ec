package dev.strixup.serving.service;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Scope;
import dev.strixup.containers.Container;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.UserService;
import dev.strixup.serving.Model;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.flags.NamedFiles;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * An engine's service on the nodes that serve. The engine supplies {@code supervisor.py}, which
 * passes its rules (see {@code engine.py}) to the supervisor loop that all engines share.
 */
public record Supervisor(ServerNames names) {
  /** The name under which a server of strixup 0.1.0 stores the API key in the service's folder. */
  private static final String EARLIER_KEY = "key";

  /** The check that the model's answers make sense. */
  public static final String ANSWER_CHECK = "answer";

  private static final String CONFIG = "service.json";
  private static final String LAUNCHER = "container.sh";

  private static final List<String> PARTS =
      List.of(
          "head.py",
          "member.py",
          "link.py",
          "listing.py",
          "loading.py",
          "stage.py",
          "engine.py",
          "endpoint.py",
          "proof.py",
          "watchdog.py",
          "verbs.py");

  private record Service(
      String title,
      String model,
      List<Node> members,
      Launch launch,
      Optional<String> secrets,
      AppliedInputs inputs) {}

  public UserService unit() {
    return names.unit();
  }

  public List<String> command(String verb) {
    return List.of("/usr/bin/python3", "-B", unit().folder() + "/supervisor.py", verb);
  }

  /** Runs a Python program on the head, against the server that is installed there. */
  public Command client(String source, String... arguments) {
    return Command.of("env", "--chdir", unit().folder(), "/usr/bin/python3", "-Bc")
        .with(Command.resource(Supervisor.class, "installed.py"), source)
        .with(arguments);
  }

  /** The file with the variables of {@code secret-env}. No container sees its folder. */
  String secretsPath() {
    return unit().stateFolder() + "/secret-env";
  }

  /** Returns the supervisor's report, or empty if the supervisor is not running. */
  public Optional<SupervisorReport> report(Node node) {
    String program = Command.resource(Supervisor.class, "report.py");
    Command report = Command.of("/usr/bin/python3", "-ISc", program, unit().subject());
    return Json.object(node.probe(report).stdout()).map(SupervisorReport::new);
  }

  /**
   * Sends the model a short request. The output is a JSON object, unless the model does not answer.
   */
  public Output complete(Node head) {
    return head.probe(Command.of(command("complete")).withTimeout(Duration.ofMinutes(4)));
  }

  /** Returns the installed service's configuration, which is empty if no service is installed. */
  public JsonObject config(Node node) {
    return NodeFiles.USER
        .read(node, unit().folder() + "/" + CONFIG)
        .flatMap(Json::object)
        .orElseGet(JsonObject::new);
  }

  /** What the model of the installed service is for. Earlier releases served only chat models. */
  public Task task(Node head) {
    return Task.named(config(head).getString("task", Task.CHAT.toString()));
  }

  /**
   * Whether the installed supervisor has the verb {@code works}. A supervisor from an earlier
   * release, whose config has no task, treats an unknown verb as {@code run} and would start a
   * second time.
   */
  public boolean knowsWorks(Node head) {
    return config(head).has("task");
  }

  /** The service's container, with the inspected node's GPU and fabric, behind its port filter. */
  public Container container(Inspection<? extends ServerSettings> inspection) {
    Container container =
        names.filter().shield(Container.onFabric(inspection)).named(unit().name());
    return inspection.settings().secretEnv().isEmpty()
        ? container
        : container.with("--env-file=" + secretsPath());
  }

  /** A stage's command. */
  public List<String> stage(Container container, List<String> command) {
    return container.runThrough(unit().folder() + "/" + LAUNCHER, command);
  }

  /** Checks that a serving node runs the service as the engine plans it, behind its port filter. */
  public <S extends ServerSettings> Finding inspect(
      Engine<S> engine, Inspection<S> inspection, Launch.Planner planner) {
    ServerInputs<S> inputs = engine.inputs(inspection);
    Model model = inputs.model();
    NamedFiles named = inputs.files();
    Launch launch = planner.plan(model, named);
    Optional<String> secrets = inputs.secrets().toServe();
    return inspect(
        inspection,
        new Service(
            engine.title(),
            engine.modelName(inspection.settings()),
            engine.members(inspection),
            launch,
            secrets,
            inputs.record(model, named, secrets)));
  }

  /**
   * Checks the service of a server that runs on the head alone, and whose weights strixup does not
   * manage.
   */
  public Finding inspect(
      String title, Inspection<? extends ServerSettings> inspection, Launch launch) {
    String model = inspection.settings().model();
    Optional<String> secrets = SecretVariables.of(inspection).toServe();
    AppliedInputs inputs = AppliedInputs.withoutFiles(model, secrets);
    return inspect(
        inspection, new Service(title, model, List.of(inspection.head()), launch, secrets, inputs));
  }

  private Finding inspect(Inspection<? extends ServerSettings> inspection, Service service) {
    Node node = inspection.node();
    Finding finding =
        names
            .filter()
            .inspectWithService(
                inspection,
                definition(inspection, service),
                service.members(),
                node.isHead() ? OptionalInt.of(names.supervisorPort()) : OptionalInt.empty());
    if (finding instanceof Finding.Satisfied && !inspection.repairing()) {
      List<String> unused = new ArrayList<>(List.of(unit().folder() + "/" + EARLIER_KEY));
      if (inspection.settings().secretEnv().isEmpty()) {
        unused.add(secretsPath());
      }
      if (!node.probe(Command.of("ls", "-d", "--").with(unused)).stdout().isEmpty()) {
        return Finding.drift(
            Change.of("Delete unused secrets", Command.of("rm", "-rf", "--").with(unused)));
      }
    }
    return unit().noticeOfRestart(finding, Notice.AWAY);
  }

  private UserService.Definition definition(
      Inspection<? extends ServerSettings> inspection, Service service) {
    Launch launch = service.launch();
    List<ManagedFile> files = new ArrayList<>(launch.programs());
    PARTS.forEach(name -> files.add(unit().file(name, Command.resource(Supervisor.class, name))));
    files.add(unit().file("known_errors.py", KnownErrors.program()));
    files.add(unit().file("signatures.json", launch.knownErrors().json()));
    files.add(unit().file(LAUNCHER, Container.launcher()));
    service
        .secrets()
        .ifPresent(text -> files.add(ManagedFile.user(secretsPath(), text).asSecret()));
    List<ManagedFile> live = new ArrayList<>();
    if (inspection.node().isHead()) {
      Map<String, Object> settings = new TreeMap<>();
      settings.put("hangSeconds", inspection.settings().hangSeconds());
      settings.put("anyAnswer", inspection.waived(ANSWER_CHECK));
      live.add(unit().file("watch.json", JsonWriter.string(settings) + "\n"));
      // A repair leaves the record as it is.
      if (!inspection.repairing()) {
        live.add(service.inputs().file(unit()));
      }
    }
    files.add(configFile(inspection, service));
    return new UserService.Definition(
        service.title() + ", for strixup", command("run"), command("clean"), files, live);
  }

  private ManagedFile configFile(Inspection<? extends ServerSettings> inspection, Service service) {
    Launch launch = service.launch();
    Map<String, Object> config = new TreeMap<>(launch.config());
    config.putIfAbsent("rankContainers", List.of(unit().name()));
    config.put("section", names.engine());
    config.put("model", service.model());
    config.put("task", launch.task().toString());
    config.put("cluster", Digest.ofInputs(launch.agreement()));
    config.put("stages", new TreeMap<>(launch.stages()));
    config.put("servedName", inspection.settings().servedName().orElse(""));
    config.put("nodes", service.members().stream().map(Node::name).toList());
    config.put("rank", inspection.node().index());
    config.put("head", inspection.fact(inspection.head(), Container.ADDRESS));
    config.put("port", names.supervisorPort());
    config.put("socket", names.socket());
    config.put("number", names.index());
    config.put("onDemand", inspection.settings().scope().filter(Scope::onDemand).isPresent());
    inspection.settings().scope().ifPresent(scope -> config.put("bytes", scope.bytesPerNode()));
    inspection.tuningRound().ifPresent(round -> config.put("tuningRound", round));
    config.put(
        "remove",
        List.of(
            "podman",
            "--events-backend=none",
            "rm",
            "--force",
            "--ignore",
            "--time=0",
            unit().name()));
    return unit().file(CONFIG, JsonWriter.indent("  ").string().value(config).done() + "\n");
  }
}
