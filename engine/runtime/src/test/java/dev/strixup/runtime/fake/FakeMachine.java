package dev.strixup.runtime.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.ssh.Connection;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Forward;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A testkit node as the engine meets it: with power, a cable, logins, a record and a lock. */
public final class FakeMachine {
  /** A file that is there from the first reboot on. */
  public static final String REBOOTED = "rebooted";

  /** The run to which {@link #leaseToAnotherRun} gives the lease. */
  private static final String OTHER_RUN = "theirs";

  private final FakeNode node;
  private final NodeScripts scripts = new NodeScripts();
  private final List<String> guarded = new CopyOnWriteArrayList<>();
  private final Set<Connection> logins = ConcurrentHashMap.newKeySet();

  private Optional<String> lastBeforeLoss = Optional.empty();
  private String systemState = "running";
  private boolean reachable = true;

  FakeMachine(FakeNode node) {
    this.node = equip(node);
    node.on("systemctl", command -> Program.prints(systemState + "\n"));
    node.on(
        "reboot.sh",
        command -> {
          if (command.arguments().get(1).equals(bootId())) {
            restart();
          }
          return Program.prints("");
        });
  }

  /** Gives a node what a {@link FakeStep} counts on. */
  public static FakeNode equip(FakeNode node) {
    return node.atBoot(() -> node.file(REBOOTED, ""))
        .on(
            "touch",
            command -> {
              node.file(command.arguments().get(1), "");
              return Program.prints("");
            });
  }

  /** Its files and programs. During a run, change them through {@link #edit}. */
  public FakeNode node() {
    return node;
  }

  public synchronized void edit(Consumer<FakeNode> change) {
    change.accept(node);
  }

  public synchronized boolean has(String file) {
    return node.files().containsKey(file);
  }

  /** A file's text, or nothing. */
  public synchronized Optional<String> text(String file) {
    return Optional.ofNullable(node.files().get(file));
  }

  /** The commands that ran under the node's lock, which are all that may change a node. */
  public List<String> guarded() {
    return List.copyOf(guarded);
  }

  public synchronized void unplug() {
    reachable = false;
    logins.clear();
  }

  public synchronized void plugIn() {
    reachable = true;
  }

  public synchronized void restart() {
    logins.clear();
    scripts.reboot();
    node.reboot();
  }

  /** Once, this command runs and its answer never arrives. */
  public synchronized void loseAnswerTo(String command) {
    lastBeforeLoss = Optional.of(command);
  }

  /** What {@code systemctl is-system-running} says. */
  public synchronized void systemState(String state) {
    systemState = state;
  }

  /** A run of another computer takes the lease. */
  public synchronized void leaseToAnotherRun() {
    scripts.seize(OTHER_RUN);
  }

  public synchronized String leaseHolder() {
    return scripts.holder();
  }

  /** Moves the node's clock forward, which ages its lease. */
  public synchronized void pass(Duration time) {
    scripts.pass(time);
  }

  /** The node's copy of the cluster's record. */
  public Path recordFile() {
    return scripts.path(NodeLock.RECORD_FOLDER + "/record.json");
  }

  /** All that a command could have written on the node. */
  public synchronized Map<String, String> snapshot() {
    Map<String, String> all = new TreeMap<>(node.files());
    all.putAll(scripts.snapshot());
    return all;
  }

  synchronized void discard() {
    unplug();
    scripts.delete();
  }

  public synchronized void release() {
    scripts.record("", "release", OTHER_RUN);
  }

  /** As a real one, the connection lies within one boot, and once lost stays lost. */
  public synchronized Connection connect() {
    return connect(() -> true);
  }

  /** For a controller that is not always online. */
  public synchronized Connection connect(BooleanSupplier online) {
    if (!reachable || !online.getAsBoolean()) {
      throw new ConnectionLost("Cannot reach " + node.name());
    }
    Connection login = new Login(online);
    logins.add(login);
    return login;
  }

  private synchronized Output run(Connection connection, Command command) {
    requireOpen(connection);
    List<String> words = command.arguments();
    Output output =
        words.get(0).equals("record.sh")
            ? scripts.run(command.executable(), command.input())
            : words.size() > 3 && words.get(3).equals("node-lock")
                ? locked(command)
                : execute(command);
    requireOpen(connection);
    return output;
  }

  private void requireOpen(Connection connection) {
    if (!connection.alive()) {
      throw new ConnectionLost("The connection to " + node.name() + " was lost");
    }
  }

  /**
   * The words are {@code bash -c SCRIPT node-lock VERB FOLDER RECORD RUN WORK TOKEN COMMAND...}.
   */
  private Output locked(Command command) {
    List<String> words = command.arguments();
    Output verdict = scripts.run(words.subList(0, 10), "");
    if (!verdict.ok() || words.size() == 10) {
      return verdict;
    }
    // A script travels as bash -c TEXT NAME, and a fake node knows it by its name.
    boolean script = words.size() > 13 && words.subList(10, 12).equals(List.of("bash", "-c"));
    Command inner =
        Command.of(words.subList(script ? 13 : 10, words.size())).withInput(command.input());
    guarded.add(String.join(" ", inner.arguments()));
    return execute(command.root() ? inner.asRoot() : inner);
  }

  private Output execute(Command command) {
    Output output = node.execute(command);
    if (lastBeforeLoss.equals(Optional.of(String.join(" ", command.arguments())))) {
      lastBeforeLoss = Optional.empty();
      logins.clear();
    }
    return output;
  }

  private String bootId() {
    return node.files().get("/proc/sys/kernel/random/boot_id").strip();
  }

  private final class Login implements Connection {
    private final String bootId = FakeMachine.this.bootId();
    private final BooleanSupplier online;

    Login(BooleanSupplier online) {
      this.online = online;
    }

    @Override
    public String bootId() {
      return bootId;
    }

    @Override
    public Output run(Command command) {
      return FakeMachine.this.run(this, command);
    }

    @Override
    public void becomeRoot() {
      requireOpen(this);
    }

    @Override
    public int stream(Command command, OutputStream sink) {
      Output output = run(command);
      new PrintStream(sink, true, UTF_8).print(output.stdout());
      return output.exitCode();
    }

    @Override
    public Forward forward(String host, int port) {
      throw new ConnectionLost("Nothing listens on port " + port + " of " + node.name());
    }

    @Override
    public boolean alive() {
      return logins.contains(this) && online.getAsBoolean();
    }

    @Override
    public boolean serves(Credentials other) {
      return alive();
    }

    @Override
    public Duration idle() {
      return Duration.ZERO;
    }

    @Override
    public void touch() {}

    @Override
    public void close() {
      logins.remove(this);
    }
  }
}
