package dev.strixup.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.ConnectionLost;
import dev.strixup.cli.relay.Bookmark;
import dev.strixup.cli.relay.CommandProcess;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeTemporal;
import dev.strixup.runtime.fake.StepBundle;
import dev.strixup.runtime.runs.Run;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Endpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/**
 * A controller with its own cluster file, state folder and engine. Commands go through the real
 * entry point. The hosts {@code nodeN.invalid} and {@code haloN.invalid} are the fake machines.
 */
final class Computer implements AutoCloseable {
  private static final Pattern HOST = Pattern.compile("(?:node|halo)(\\d)\\.invalid");

  /** Every login that a command or the worker has tried. */
  final Set<Endpoint> dialled = ConcurrentHashMap.newKeySet();

  volatile boolean online = true;
  volatile boolean engineBroken;

  private final Path folder = Failable.get(() -> Files.createTempDirectory("strixup-computer"));
  private final Map<String, String> environment = new ConcurrentHashMap<>();
  private final Home home =
      new Home(
          folder.resolve("state"),
          folder.resolve("cache"),
          folder.resolve("installation"),
          environment,
          this::connect);
  private final FakeCluster machines;
  private final FakeApp app;
  private Optional<Bundles> bundles = Optional.empty();
  private Optional<FakeTemporal> engine = Optional.empty();
  private String name = "attic";
  private List<String> nodes = List.of("node1", "node2");
  private String settings = "";
  private String rest = "";

  Computer(FakeCluster machines, FakeApp app) {
    this.machines = machines;
    this.app = app;
    environment.put("PATH", System.getenv("PATH"));
    write("ssh_config", "Host *\n  User ops\n");
    save();
  }

  Home home() {
    return home;
  }

  Path file() {
    return folder.resolve("cluster.yaml");
  }

  /** Edits the module's section, as in {@code "model: large, flags: fast"}. */
  Computer with(String section) {
    settings = section;
    return save();
  }

  /** Sets the entries under {@code models}. With none, the file has no such key. */
  Computer serving(String... entries) {
    return beside(entries.length == 0 ? "" : "models: {" + String.join(", ", entries) + "}\n");
  }

  /** Sets the lines that follow the app's section. */
  Computer beside(String lines) {
    rest = lines;
    return save();
  }

  Computer named(String cluster) {
    name = cluster;
    return save();
  }

  Computer listing(String... names) {
    nodes = List.of(names);
    return save();
  }

  private Computer save() {
    String list =
        nodes.stream()
            .map(node -> "  - {ssh: %1$s.invalid, name: %1$s}\n".formatted(node))
            .collect(joining());
    write(
        "cluster.yaml",
        "name: %s\nssh: {config: ssh_config}\nnodes:\n%sapp: {%s}\n%s"
            .formatted(name, list, settings, rest));
    return this;
  }

  Path write(String file, String text) {
    PrivateFiles.write(folder.resolve(file), text);
    return folder.resolve(file);
  }

  void export(String variable, String value) {
    environment.put(variable, value);
  }

  /** Runs a command as a script would, with nothing on standard input. */
  Commands.Result run(String line) {
    return run(line, "", Terminal.Screen.NONE);
  }

  /** Runs a command as a person at the keyboard who gives these answers. */
  Commands.Result typing(String line, String... answers) {
    return run(line, String.join("\n", answers) + "\n", new Terminal.Screen(0, 0, true, false));
  }

  Commands.Result ok(String line) {
    return run(line).exits(0);
  }

  /** Applies these settings, which must succeed. */
  Commands.Result apply(String section) {
    return with(section).ok("apply --yes --json");
  }

  CompletableFuture<Commands.Result> inBackground(String line) {
    return Parallel.start(() -> run(line));
  }

  /** Returns once the command has printed these words, and leaves it running. */
  CompletableFuture<Commands.Result> untilItSays(String line, String words) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    CompletableFuture<Commands.Result> result =
        Parallel.start(() -> run(line, "", Terminal.Screen.NONE, out));
    OnFakeNodes.await(() -> result.isDone() || out.toString(UTF_8).contains(words));
    assertThat(out.toString(UTF_8)).as("%s", result).contains(words);
    return result;
  }

  private Commands.Result run(String line, String input, Terminal.Screen screen) {
    return run(line, input, screen, new ByteArrayOutputStream());
  }

  private Commands.Result run(
      String line, String input, Terminal.Screen screen, ByteArrayOutputStream out) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            screen);
    int exitCode = Invocation.run(home, new TestProcess(), terminal, line.split(" "));
    return new Commands.Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** Each run that {@code history} lists, as in {@code "2 upgrade done"}. */
  List<String> history() {
    return ok("history --json")
        .json()
        .get("runs")
        .valueStream()
        .map(
            run ->
                run.get("number")
                    + " "
                    + run.get("kind").asText()
                    + " "
                    + run.get("state").asText())
        .toList();
  }

  /** Waits until the latest run of this engine passes the test. */
  void until(Predicate<Run> condition) {
    try {
      OnFakeNodes.await(() -> engine().runs().latest(name).filter(condition).isPresent());
    } catch (AssertionError late) {
      throw new AssertionError("The run is " + engine().runs().latest(name), late);
    }
  }

  /** Waits until a call says that it waits for this. */
  void awaiting(String words) {
    until(run -> run.awaited().stream().anyMatch(wait -> wait.what().contains(words)));
  }

  void awaitEnd() {
    until(run -> !run.open() && !engine().runs().isOpen(run.line()));
  }

  /** Makes the watch's next check now. */
  String check() {
    return engine().runSchedule();
  }

  /** The engine is started at its first use, and from then on counts as the user's own service. */
  private synchronized FakeTemporal engine() {
    if (engineBroken) {
      throw new CannotContinue("The worker does not start", "", "");
    }
    if (engine.isEmpty()) {
      engine = Optional.of(new FakeTemporal(home, bundles()));
      environment.put("TEMPORAL_ADDRESS", "in-this-process.invalid:7233");
    }
    return engine.get();
  }

  private synchronized Bundles bundles() {
    if (bundles.isEmpty()) {
      StepBundle.install(home, "app", app.contents());
      app.door.ifPresent(door -> StepBundle.install(home, "door", door.contents()));
      bundles = Optional.of(new Bundles(home));
    }
    return bundles.get();
  }

  private Connection connect(Endpoint endpoint, Credentials credentials, Duration patience) {
    dialled.add(endpoint);
    Matcher host = HOST.matcher(endpoint.host());
    if (!host.matches()) {
      throw new ConnectionLost("Cannot reach " + endpoint.host());
    }
    return machines.machine(Integer.parseInt(host.group(1)) - 1).connect(() -> online);
  }

  /**
   * Returns an action that restores the state folder's files to their current contents. The
   * engine's histories are lost.
   */
  Runnable backUp() throws IOException {
    Map<Path, String> files = new HashMap<>();
    try (Stream<Path> all = Files.walk(home.clusters())) {
      Stream.concat(
              all.filter(Files::isRegularFile), Stream.of("id", "key").map(home.state()::resolve))
          .forEach(file -> files.put(file, PrivateFiles.read(file).orElseThrow()));
    }
    return () -> {
      loseStateFolder();
      files.forEach(PrivateFiles::write);
    };
  }

  synchronized void loseStateFolder() {
    engine.ifPresent(FakeTemporal::close);
    bundles.ifPresent(Bundles::close);
    engine = Optional.empty();
    bundles = Optional.empty();
    environment.remove("TEMPORAL_ADDRESS");
    SecretHandover.clearAll(home);
    PrivateFiles.delete(home.state());
  }

  @Override
  public void close() {
    loseStateFolder();
    PrivateFiles.delete(folder);
  }

  private final class TestProcess implements CommandProcess {
    @Override
    public Path folder() {
      return folder;
    }

    @Override
    public Bundles bundles() {
      return Computer.this.bundles();
    }

    @Override
    public void wakeEngine() {}

    @Override
    public <T> T ask(Function<Runs, T> request) {
      return request.apply(engine().runs());
    }

    @Override
    public void mark(Bookmark bookmark) {}
  }
}
