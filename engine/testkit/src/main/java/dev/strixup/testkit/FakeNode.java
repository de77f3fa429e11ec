package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * An in-memory node. It supports {@code cat}, {@code rm}, {@code test} and the toolkit's files and
 * jobs. A test adds other programs with {@link #on}. Those programs must keep all their state in
 * {@link #files} or {@link #state}, so that the contract test can see it change.
 */
public final class FakeNode {
  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

  private final String name;
  private final int index;
  private final SortedMap<String, String> files = new TreeMap<>();
  private final SortedMap<String, String> modes = new TreeMap<>();
  private final SortedMap<String, String> state = new TreeMap<>();
  private final Map<String, Program> programs = new HashMap<>();
  private final List<Runnable> atBoot = new ArrayList<>();
  private final List<Runnable> withTime = new ArrayList<>();
  private final List<Command> commands = new ArrayList<>();
  private int reboots;

  FakeNode(String name, int index) {
    this.name = name;
    this.index = index;
    files.put(BOOT_ID, bootId());
    FakeFiles.install(this, modes);
    FakeJobs.install(this);
    FakeBatchRead.install(this);
  }

  public String name() {
    return name;
  }

  public int index() {
    return index;
  }

  /** Text by path. Paths in the user's home are relative. */
  public SortedMap<String, String> files() {
    return files;
  }

  /** Any other state of the node's programs. */
  public SortedMap<String, String> state() {
    return state;
  }

  /** Every command that has run on the node. */
  public List<Command> commands() {
    return List.copyOf(commands);
  }

  public int reboots() {
    return reboots;
  }

  public FakeNode file(String path, String text) {
    files.put(path, text);
    return this;
  }

  /** Adds a program, or a script by its resource name. Unknown programs exit with 127. */
  public FakeNode on(String program, Program behaviour) {
    programs.put(program, behaviour);
    return this;
  }

  /** Adds something that happens at each reboot. */
  public FakeNode atBoot(Runnable effect) {
    atBoot.add(effect);
    return this;
  }

  /** Adds something that happens each time the workflow waits for this node. */
  public FakeNode withTime(Runnable effect) {
    withTime.add(effect);
    return this;
  }

  public void reboot() {
    reboots++;
    files.put(BOOT_ID, bootId());
    files.keySet().removeIf(path -> path.startsWith("/run/"));
    atBoot.forEach(Runnable::run);
  }

  /** Advances time, so that running jobs finish. */
  public void passTime() {
    withTime.forEach(Runnable::run);
  }

  public synchronized Output execute(Command command) {
    commands.add(command);
    String program = command.arguments().get(0);
    Program behaviour = programs.get(program);
    return behaviour == null
        ? Program.fails(127, program + ": command not found")
        : behaviour.run(command);
  }

  List<Map<String, String>> snapshot() {
    return List.of(new TreeMap<>(files), new TreeMap<>(modes), new TreeMap<>(state));
  }

  private String bootId() {
    return new UUID(index + 1L, reboots) + "\n";
  }
}
