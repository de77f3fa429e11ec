package dev.strixup.cli.command;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Removal;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.api.Sizing;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.api.Upgrade;
import dev.strixup.api.Variant;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A serving module for the commands' tests. The head fetches weights and an image, and each node
 * runs a service, whose file says what it was started with: {@code MODEL FLAGS IMAGE [KEY]}. Under
 * {@code models}, that file has the server's number, and a node has 90 GiB for models.
 */
final class FakeApp
    implements Subject<FakeApp.Settings>, ModelServer<FakeApp.Settings>, Sizing<FakeApp.Settings> {
  static final String SERVICE = "service";

  /** As a flag or an image, it starts and writes nonsense. */
  static final String BAD = "bad";

  /** As a flag, it does not start. */
  private static final String CRASHING = "crashing";

  /** As a flag or a model, it doubles the speed. */
  private static final String FAST = "fast";

  static final String DETAIL = "The model is at hand";
  static final String RESULT = "The model answers";

  private static final String IMAGE = "image";
  static final String PIN = "pin";
  private static final Map<String, Long> GIB =
      Map.of("small", 10L, "medium", 40L, "large", 70L, "huge", 150L);

  /** A model that starts with a slash is a file on the head. */
  public record Settings(
      @Setting(value = "The model.", byDefault = "small") String model,
      @Setting(value = "The server's flags.", byDefault = "plain") String flags,
      @Setting("The API key.") Optional<Secret> key,
      @Setting("A secret of one model.") Optional<Secret> token,
      Optional<Scope> scope) {}

  /** What the image's tag is now. */
  volatile String published = "v1";

  /** A service whose file has this word does not finish loading. */
  volatile String loads = "nothing";

  /** Whether the run waits, ahead of the start of a service that is stopped. */
  volatile boolean startsLate;

  volatile boolean badWorks;

  /** The services that a search has measured. */
  final Set<String> measured = new CopyOnWriteArraySet<>();

  /** The module {@code door}, which this one then requires. Set it before the first command. */
  volatile Optional<FakeDoor> door = Optional.empty();

  /** Teaches a node the two programs that the steps use. */
  static void equip(FakeNode node) {
    node.on(
        "put",
        command -> {
          node.file(command.arguments().get(1), command.input());
          return Program.prints("");
        });
    node.on("ls", command -> Program.prints(String.join("\n", node.files().keySet())));
  }

  ModuleContents contents() {
    return new ModuleContents(
        List.of(
            new AppStep(step("model").on(Targets.HEAD).preflight().build(), FakeApp::findModel),
            new AppStep(step("fetch").on(Targets.HEAD).build(), this::fetch),
            new AppStep(step(SERVICE).after("app.fetch").displaces().build(), this::start),
            new AppStep(
                step("proof").on(Targets.HEAD).after("app.service").concludes().build(),
                this::prove)),
        Optional.of(this),
        false,
        List.of(),
        Map.of(),
        door.isPresent() ? List.of("door") : List.of(),
        List.of("door.key"),
        ModuleContents.WithModels.EACH);
  }

  private static StepSpec.Builder<Settings> step(String name) {
    return StepSpec.of("app." + name, Settings.class);
  }

  private record AppStep(StepSpec<Settings> spec, Function<Inspection<Settings>, Finding> inspects)
      implements Step<Settings> {
    @Override
    public Finding inspect(Inspection<Settings> inspection) {
      return inspects.apply(inspection);
    }

    @Override
    public Removal removal(Inspection<Settings> inspection, Removal.Depth depth) {
      Stream<String> own =
          spec.displaces()
              ? Stream.of(service(inspection.settings()))
              : Stream.of(PIN)
                  .filter(pin -> spec.id().equals("app.fetch") && depth == Removal.Depth.PURGE);
      return Removal.of(
          own.filter(file -> FakeStep.has(inspection.node(), file))
              .map(file -> Change.of("Remove " + file, Command.of("rm", "-f", file)))
              .map(change -> spec.displaces() ? change.interrupting() : change)
              .toList());
    }
  }

  private static Finding findModel(Inspection<Settings> on) {
    String model = on.settings().model();
    return !model.startsWith("/") || FakeStep.has(on.node(), model)
        ? Finding.satisfied().note(DETAIL)
        : Finding.needsOperator("The head has no model " + model, "", "");
  }

  private Finding fetch(Inspection<Settings> on) {
    if (startsLate && read(on.node(), service(on.settings())).isEmpty()) {
      return Finding.waiting("starting late");
    }
    List<Change> due = new ArrayList<>();
    needs(on).stream().sorted().forEach(file -> due.addAll(put(on.node(), file, "fetched")));
    due.addAll(put(on.node(), PIN, image(on)));
    return due.isEmpty() ? Finding.satisfied() : Finding.drift(due);
  }

  private Finding start(Inspection<Settings> on) {
    Settings settings = on.settings();
    String wanted =
        String.join(
                    " ",
                    settings.model(),
                    settings.flags(),
                    image(on),
                    settings.key().or(settings::token).map(on::reveal).orElse(""))
                .strip()
            + on.tuningRound().stream().mapToObj(round -> " round" + round).collect(joining());
    List<Change> due = put(on.node(), service(settings), wanted);
    if (FakeStep.has(on.node(), service(settings))) {
      due = due.stream().map(Change::interrupting).toList();
    }
    return due.isEmpty() ? Finding.satisfied() : Finding.drift(due);
  }

  private Finding prove(Inspection<Settings> on) {
    if (runsWith(on, loads)) {
      return Finding.waiting("loading");
    }
    if (runsWith(on, CRASHING)) {
      return Finding.needsOperator("The server has crashed", "", "");
    }
    return runsWith(on, BAD) && !badWorks
        ? Finding.needsOperator("The model writes nonsense", "", "")
        : Finding.satisfied().note(RESULT);
  }

  private static String service(Settings settings) {
    return SERVICE + settings.scope().map(server -> "-" + server.number()).orElse("");
  }

  private String image(Inspection<Settings> on) {
    return on.version(on.head(), IMAGE).or(() -> read(on.head(), PIN)).orElse(published);
  }

  private Set<String> needs(Inspection<Settings> on) {
    return Set.of("weights/" + on.settings().model(), "images/" + image(on));
  }

  private static boolean runsWith(Inspection<Settings> on, String word) {
    return List.of(read(on.head(), service(on.settings())).orElse("").split(" ")).contains(word);
  }

  static List<Change> put(Node node, String file, String text) {
    return read(node, file).equals(Optional.of(text))
        ? List.of()
        : List.of(Change.of("Write " + file, Command.of("put", file).withInput(text)));
  }

  private static Optional<String> read(Node node, String file) {
    return Optional.of(node.probe(Command.of("cat", file))).filter(Output::ok).map(Output::stdout);
  }

  @Override
  public Class<Settings> settings() {
    return Settings.class;
  }

  @Override
  public Map<String, String> validate(Settings settings, List<String> nodeNames) {
    return Map.of("model", settings.model());
  }

  @Override
  public Map<String, String> versions(Inspection<Settings> on) {
    return read(on.node(), PIN).map(pin -> Map.of(IMAGE, pin)).orElse(Map.of());
  }

  @Override
  public Upgrade newer(Inspection<Settings> on, Upgrade.Part part) {
    boolean newer =
        part == Upgrade.Part.IMAGE
            && read(on.node(), PIN).filter(pin -> !pin.equals(published)).isPresent();
    return newer ? new Upgrade(Map.of(IMAGE, published), List.of()) : Upgrade.NONE;
  }

  /** Uses only the states, and does not protect files that the service has open. */
  @Override
  public Optional<Storage> storage(Inspection<Settings> on) {
    return Optional.of(
        new Storage() {
          @Override
          public Set<String> needs() {
            return FakeApp.this.needs(on);
          }

          @Override
          public List<Item> items(Set<String> needed) {
            return on.node()
                .read(Command.of("ls"))
                .lines()
                .filter(file -> file.matches("(weights|images)/.*"))
                .map(
                    file ->
                        new Item(
                            Kind.WEIGHTS,
                            file,
                            100,
                            needed.contains(file) ? Use.NEEDED : Use.UNUSED,
                            shell -> shell.run(Command.of("rm", "-f", file))))
                .toList();
          }
        });
  }

  @Override
  public Optional<ModelServer<Settings>> modelServer() {
    return Optional.of(this);
  }

  @Override
  public boolean serving(Inspection<Settings> on) {
    return on.nodes().stream().allMatch(node -> FakeStep.has(node, service(on.settings())))
        && !runsWith(on, loads)
        && !runsWith(on, CRASHING);
  }

  @Override
  public boolean starting(Inspection<Settings> on) {
    return runsWith(on, loads);
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<Settings> on) {
    return Optional.of(
        new Benchmark() {
          @Override
          public Optional<Served> served() {
            return Optional.of(new Served(on.settings().model(), "abc", 4096, false, Map.of()))
                .filter(any -> serving(on));
          }

          @Override
          public Optional<Answers> check(Map<String, String> before) {
            boolean wrong = runsWith(on, BAD) && !badWorks;
            return Optional.of(new Answers(Map.of(), wrong ? List.of("It loops") : List.of()));
          }

          @Override
          public Optional<Sample> measure(int prompt, int output, int concurrency) {
            String service = read(on.head(), service(on.settings())).orElse("");
            if (service.contains("round")) {
              measured.add(service);
            }
            int speed = 50 << Collections.frequency(List.of(service.split(" ")), FAST);
            return Optional.of(new Sample(2 * speed, speed, 10, false)).filter(any -> serving(on));
          }
        });
  }

  @Override
  public List<Variant> variants(Inspection<Settings> on, Map<String, Object> typed) {
    return Stream.concat(
            Stream.of(BAD, FAST, CRASHING)
                .map(flag -> new Variant(0, "flags " + flag, Map.of("flags", flag))),
            Stream.of(new Variant(1, "model fast", Map.of("model", FAST))))
        .toList();
  }

  @Override
  public ModelServer.Endpoint endpoint(Inspection<Settings> on) {
    return new ModelServer.Endpoint("127.0.0.1", 8000, on.settings().model(), false, List.of());
  }

  @Override
  public List<Table> catalog(Optional<Settings> settings, List<Node> nodes) {
    return List.of();
  }

  @Override
  public List<Table> fit(Inspection<Settings> on, String model) {
    return List.of();
  }

  @Override
  public List<Log> logs(Settings settings, int lines, boolean follow) {
    return List.of(new Log("app", Targets.ALL, Command.of("cat", service(settings))));
  }

  @Override
  public Optional<Sizing<Settings>> sizing() {
    return Optional.of(this);
  }

  @Override
  public List<Integer> nodeCounts(Settings settings, int most) {
    return IntStream.rangeClosed(1, most).boxed().toList();
  }

  @Override
  public IntToLongFunction bytesPerNode(Inspection<Settings> on) {
    return nodes -> (GIB.get(on.settings().model()) << 30) / nodes;
  }

  @Override
  public long memory(Node node) {
    return 100L << 30;
  }
}
