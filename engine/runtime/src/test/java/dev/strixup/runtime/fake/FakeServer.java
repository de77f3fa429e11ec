package dev.strixup.runtime.fake;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Removal;
import dev.strixup.runtime.cluster.ModuleContents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A serving module of two steps on the head: one fetches, and one takes the old server's place. The
 * node's file {@code module-version} says what runs. Versions are named for how they behave.
 */
public final class FakeServer extends FakeEngine {
  public static final String IMAGE = "image";

  private static final List<String> VERSIONS =
      List.of("1", "2", "broken", "babbling", "slow", "hangs", "toolless");

  private final String module;
  private final FakeMachine head;

  /** What it starts when a run names no version and none runs. */
  public volatile String usual = "1";

  public volatile boolean generatesText = true;
  public volatile boolean fetchFails;
  public volatile boolean startFails;

  /** Whether other requests run beside the benchmark of a slow version. */
  public volatile boolean disturbed;

  /** Whether every version gives wrong answers, each in its own words. */
  public volatile boolean oddModel;

  public final AtomicInteger slowRounds = new AtomicInteger(Integer.MAX_VALUE);
  public final List<Boolean> onTrial = new CopyOnWriteArrayList<>();

  public FakeServer(String module, FakeMachine head) {
    this.module = module;
    this.head = head;
  }

  public ModuleContents contents() {
    FakeStep fetch =
        FakeStep.of(
            module + ".fetch",
            inspection ->
                fetchFails ? Finding.needsOperator("No way out", "", "") : Finding.satisfied());
    FakeStep start =
        FakeStep.of(module + ".start", this::start)
            .with(spec -> spec.after(module + ".fetch").displaces())
            .removing((node, depth) -> Removal.of(stop()));
    return new ModuleContents(List.of(fetch, start), Optional.of(this), false, List.of(), Map.of());
  }

  public Optional<String> running() {
    return VERSIONS.stream().filter(version -> head.has(module + "-" + version)).findFirst();
  }

  private Finding start(Inspection<NoSettings> inspection) {
    onTrial.add(inspection.onTrial());
    String wanted = inspection.version(name()).or(this::running).orElse(usual);
    if (!running().equals(Optional.of(wanted))) {
      Change start = FakeStep.write(module + "-" + wanted);
      return Finding.drift(Stream.concat(stop().stream(), Stream.of(start)).toList());
    }
    if (wanted.equals("hangs")) {
      return Finding.waiting("loading");
    }
    return answers()
        ? Finding.satisfied()
        : Finding.needsOperator(module + " does not start", "its log", "");
  }

  private List<Change> stop() {
    return running().stream()
        .map(version -> Change.of("Stop", Command.of("rm", "-f", module + "-" + version)))
        .toList();
  }

  private boolean answers() {
    return !startFails && running().filter(version -> !version.matches("broken|hangs")).isPresent();
  }

  public String name() {
    return IMAGE + " " + module;
  }

  @Override
  public boolean serving(Inspection<NoSettings> inspection) {
    return answers();
  }

  @Override
  public Map<String, String> versions(Inspection<NoSettings> inspection) {
    return running().map(version -> Map.of(name(), version)).orElse(Map.of());
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<NoSettings> inspection) {
    if (!generatesText) {
      return Optional.empty();
    }
    String version = running().orElse("");
    return Optional.of(
        new Benchmark() {
          @Override
          public Optional<Served> served() {
            return Optional.of(new Served("org/model", "abc", 4096, false, Map.of(IMAGE, version)));
          }

          @Override
          public Optional<Answers> check(Map<String, String> before) {
            List<String> faults = new ArrayList<>();
            if (oddModel) {
              faults.add(
                  "%d of 9 are odd. One reads: %s".formatted(version.hashCode() % 9, version));
            }
            if (version.equals("babbling")) {
              faults.add("It loops");
            }
            return Optional.of(new Answers(Map.of(), faults));
          }

          @Override
          public Optional<Map<String, List<Boolean>>> abilities(int prompt) {
            return Optional.of(Map.of("call a tool", List.of(!version.equals("toolless"))));
          }

          @Override
          public Optional<Sample> measure(int prompt, int output, int concurrency) {
            boolean slow = version.equals("slow") && slowRounds.getAndDecrement() > 0;
            return Optional.of(new Sample(100, slow ? 79 : 100, 10, slow && disturbed));
          }
        });
  }
}
