package dev.strixup.cli.command;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Entrance;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Removal;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.api.Targets;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.fake.FakeStep;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** The entrance to a {@link FakeApp}. It runs while the head has its file, which holds the key. */
final class FakeDoor implements Subject<FakeDoor.Settings>, Entrance<FakeDoor.Settings> {
  static final String FILE = "door";

  public record Settings(@Setting("The API key.") Optional<Secret> key) {}

  /** Each is {@code hold HOLDER}, {@code release HOLDER} or {@code release HOLDER interrupted}. */
  final List<String> calls = new CopyOnWriteArrayList<>();

  /** The numbers of the servers whose clients have been held. */
  final Set<Integer> held = ConcurrentHashMap.newKeySet();

  final AtomicInteger releasesOfAll = new AtomicInteger();

  /** The holders that match this pattern are told of two requests in flight. */
  volatile String busyFor = "";

  ModuleContents contents() {
    return new ModuleContents(List.of(new Open()), Optional.of(this), false, List.of(), Map.of());
  }

  private static final class Open implements Step<Settings> {
    @Override
    public StepSpec<Settings> spec() {
      return StepSpec.of("door.open", Settings.class).on(Targets.HEAD).after("app").build();
    }

    @Override
    public Finding inspect(Inspection<Settings> on) {
      List<Change> due =
          FakeApp.put(on.node(), FILE, on.settings().key().map(on::reveal).orElse("no key"));
      return due.isEmpty() ? Finding.satisfied() : Finding.drift(due);
    }

    @Override
    public Removal removal(Inspection<Settings> on, Removal.Depth depth) {
      Change close = Change.of("Close the door", Command.of("rm", "-f", FILE));
      return Removal.of(FakeStep.has(on.node(), FILE) ? List.of(close) : List.of());
    }

    @Override
    public boolean outlastsRestart() {
      return true;
    }
  }

  @Override
  public Class<Settings> settings() {
    return Settings.class;
  }

  @Override
  public Optional<Entrance<Settings>> entrance() {
    return Optional.of(this);
  }

  @Override
  public List<String> keySettings() {
    return List.of("key");
  }

  @Override
  public boolean answers(Inspection<Settings> on) {
    return FakeStep.has(on.node(), FILE);
  }

  @Override
  public ModelServer.Endpoint endpoint(Inspection<Settings> on, ModelServer.Endpoint server) {
    return server;
  }

  @Override
  public void releaseAll(Inspection<Settings> on) {
    releasesOfAll.incrementAndGet();
  }

  @Override
  public void wake(Inspection<Settings> on, int server) {
    calls.add("wake " + server);
  }

  @Override
  public int hold(Inspection<Settings> on, String holder, List<Integer> servers) {
    calls.add("hold " + holder);
    held.addAll(servers);
    return holder.matches(busyFor) ? 2 : 0;
  }

  @Override
  public void release(Inspection<Settings> on, String holder, boolean interrupted) {
    calls.add("release " + holder + (interrupted ? " interrupted" : ""));
  }
}
