package dev.strixup.runtime.daemon;

import dev.strixup.api.Command;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.workflows.Labels;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.api.namespace.v1.NamespaceConfig;
import io.temporal.api.operatorservice.v1.AddSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.OperatorServiceGrpc;
import io.temporal.api.workflowservice.v1.UpdateNamespaceRequest;
import io.temporal.client.WorkflowClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.function.Failable;

/**
 * The Temporal server of one state folder. It uses SQLite, and is reached through the {@link
 * Relay}.
 */
final class LocalServer {
  private static final String NAMESPACE = "default";
  private static final String LOOPBACK = "127.0.0.1";
  private static final Duration RETENTION = Duration.ofDays(400);

  private static final Pattern DAMAGED =
      Pattern.compile("malformed|not a database|no such table|corrupt");

  private final Home home;
  private final Path database;
  private final UnixSocket socket;
  private long logBeforeStart;

  LocalServer(Home home) {
    this.home = home;
    database = home.engine(ServerRecord.DATABASE);
    socket = new UnixSocket(home.engine(Relay.API_SOCKET));
  }

  TemporalService service() {
    ServerRecord state =
        state()
            .orElseThrow(
                () ->
                    new BadInput(
                        "No Temporal service is known",
                        "Set TEMPORAL_ADDRESS, or run strixup engine start."));
    return new TemporalService(
        LOOPBACK + ":" + state.port(),
        NAMESPACE,
        "http://" + LOOPBACK + ":" + state.uiPort(),
        Optional.empty(),
        Optional.of(socket));
  }

  boolean everStarted() {
    return state().isPresent();
  }

  Optional<ProcessHandle> process() {
    return state().flatMap(state -> state.process(home));
  }

  /**
   * Starts a server unless a suitable one is running, and returns whether it did. It does not wait:
   * {@link #awaitSocket} and {@link #awaitReady} do the waiting.
   */
  boolean start(Consumer<String> say) {
    if (process().isEmpty()) {
      // Never start a second server on the same database, even if the record lists none.
      ServerRecord.search(home).ifPresent(running -> ServerRecord.of(running).save(home));
    }
    if (process().filter(running -> !hasNoRelay(running)).isPresent()) {
      return false;
    }
    Optional<ServerRecord> last = state();
    String program = new TemporalBinary(home, say).find().toString();
    String createdBy = DatabaseVersion.require(home, program, last);
    stop();
    Ports ports =
        last.map(ServerRecord::ports)
            .filter(known -> known.api() != 0)
            .orElseGet(() -> new Ports(0, 0).others());
    List<String> command = new ArrayList<>(Isolation.prefix(home, say));
    // In a namespace, the server can use the gate's port numbers. A lost record is rebuilt from
    // them.
    command.addAll(command(program, command.isEmpty() ? ports.others() : ports));
    ServerRecord state =
        new ServerRecord(ports.api(), ports.ui(), -1, program, createdBy).save(home);
    logBeforeStart = home.log("server").toFile().length();
    state
        .with(DetachedProcess.start(command, environment(), home.engine(""), home.log("server")))
        .save(home);
    return true;
  }

  /** Detects a server from an earlier release, which has no relay and lacks this option. */
  private static boolean hasNoRelay(ProcessHandle server) {
    return server
        .info()
        .commandLine()
        .filter(line -> !line.contains("httpAllowedHosts"))
        .isPresent();
  }

  private List<String> command(String program, Ports ports) {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Path jar =
        Path.of(
            Failable.get(Relay.class.getProtectionDomain().getCodeSource().getLocation()::toURI));
    return Command.script(LocalServer.class, "serve.sh")
        .with(List.of(java.toString(), jar.toString(), Relay.class.getName()))
        .with(List.of(Integer.toString(ports.api()), Integer.toString(ports.ui())))
        .with(List.of(program, "server", "start-dev"))
        .with(ServerRecord.mark(home))
        // The server parses the file name as a URI, so the folder's path is left out.
        .with(List.of("--db-filename", ServerRecord.DATABASE, "--ip", LOOPBACK))
        .with(
            Command.resource(LocalServer.class, "server-options.txt")
                .lines()
                .filter(line -> line.startsWith("--"))
                .toList())
        .executable();
  }

  private Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>(home.environment());
    // The relay uses the locale to decode file names.
    variables.keySet().retainAll(List.of("LANG", "LC_ALL", "LC_CTYPE"));
    variables.put("PATH", home.variable("PATH").orElse("/usr/bin:/bin"));
    variables.put("HOME", home.state().toString());
    variables.put("TEMPORAL_VERSION_CHECK_DISABLED", "1");
    variables.put("GOGC", "50");
    return variables;
  }

  /**
   * Chooses a new port for the {@link Gate} if another program took the old one while no worker
   * held it.
   */
  void reservePorts() {
    ServerRecord state = state().orElseThrow();
    Ports free = state.ports().orFree();
    if (!free.equals(state.ports())) {
      state.with(free).save(home);
    }
  }

  void awaitSocket() {
    for (int round = 0; !socket.answers(); round++) {
      if (round > 2_400 || (round > 20 && process().isEmpty())) {
        throw doesNotStart();
      }
      Parallel.sleep(Duration.ofMillis(25));
    }
  }

  private CannotContinue doesNotStart() {
    String said = DetachedProcess.tail(home.log("server"), logBeforeStart);
    if (!DAMAGED.matcher(said).find()) {
      return new CannotContinue(
          "The Temporal server does not start",
          said,
          "See %s. The database was made by %s."
              .formatted(home.log("server"), state().orElseThrow().createdBy()));
    }
    return new CannotContinue(
        "The engine's database, " + database + ", is damaged",
        said.lines().filter(DAMAGED.asPredicate()).findFirst().orElseThrow(),
        "Restore it from a backup, or move it and any temporal.db-* beside it away. That loses the"
            + " history of runs and nothing else: the nodes keep serving, and apply continues"
            + " from their current state.");
  }

  /**
   * Waits for the server, and configures the Temporal namespace. By default, the server deletes a
   * finished run after a day.
   */
  void awaitReady(WorkflowClient client) {
    NamespaceConfig found;
    try {
      found = service().awaitReady(client, () -> process().isPresent()).getConfig();
    } catch (CannotContinue silent) {
      throw process().isEmpty() ? doesNotStart() : silent;
    }
    addLabels(client, found.getCustomSearchAttributeAliasesMap().values());
    if (found.getWorkflowExecutionRetentionTtl().getSeconds() < RETENTION.toSeconds()) {
      NamespaceConfig.Builder config = NamespaceConfig.newBuilder();
      config.getWorkflowExecutionRetentionTtlBuilder().setSeconds(RETENTION.toSeconds());
      client
          .getWorkflowServiceStubs()
          .blockingStub()
          .updateNamespace(
              UpdateNamespaceRequest.newBuilder()
                  .setNamespace(NAMESPACE)
                  .setConfig(config)
                  .build());
    }
  }

  /**
   * Adds missing search attributes. The server's own option for them works only on a new database.
   */
  private static void addLabels(WorkflowClient client, Collection<String> known) {
    AddSearchAttributesRequest.Builder request =
        AddSearchAttributesRequest.newBuilder().setNamespace(NAMESPACE);
    Labels.ALL.stream()
        .map(label -> Labels.attribute(label).getName())
        .filter(name -> !known.contains(name))
        .forEach(
            name -> request.putSearchAttributes(name, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD));
    if (request.getSearchAttributesCount() > 0) {
      OperatorServiceGrpc.newBlockingStub(client.getWorkflowServiceStubs().getRawChannel())
          .withDeadlineAfter(1, TimeUnit.MINUTES)
          .addSearchAttributes(request.build());
    }
  }

  void stop() {
    process().ifPresent(process -> DetachedProcess.stop(process, () -> process().isPresent()));
    state().ifPresent(last -> last.with(0).save(home));
  }

  private Optional<ServerRecord> state() {
    return ServerRecord.read(home);
  }
}
