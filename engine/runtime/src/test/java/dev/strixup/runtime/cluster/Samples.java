package dev.strixup.runtime.cluster;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.workflows.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Two small modules, and a way to read a cluster file against them. */
public final class Samples {
  /** A choice. */
  public enum Mode {
    FAST_PATH,
    OFF
  }

  /** One setting of each kind. */
  public record Link(
      @Setting(value = "Bytes.", byDefault = "1500") int mtu,
      @Setting("Speed.") Optional<Double> minGigabits,
      @Setting(value = "Mode.", byDefault = "off") Mode mode,
      @Setting("Firmware.") Optional<String> firmware,
      @Setting("Variables.") Map<String, String> env,
      @Setting("Flags.") List<String> flags,
      @Setting("Token.") Optional<Secret> token) {
    public Link {
      if (mtu < 68) {
        throw new InvalidSetting("mtu", "too small", "Use 68 or more.");
      }
    }
  }

  record Fixed<S>(StepSpec<S> spec) implements Step<S> {
    @Override
    public Finding inspect(Inspection<S> inspection) {
      return Finding.satisfied();
    }
  }

  static final SortedMap<String, ModuleContents> MODULES =
      new TreeMap<>(
          Map.of(
              "link",
                  module(
                      StepSpec.of("link.up", Link.class).gives("address").checks("speed").build()),
              "app",
                  module(
                      StepSpec.of("app.serve", NoSettings.class)
                          .needs("address")
                          .on(Targets.HEAD)
                          .build())));

  private Samples() {}

  /** The plan that these steps make for the given number of nodes. */
  public static List<Plan.Entry> plan(List<Step<?>> steps, int nodes) {
    List<Cluster.Member> members =
        IntStream.range(0, nodes)
            .mapToObj(at -> "n" + at)
            .map(name -> new Cluster.Member(name, FakeCluster.endpoint(name)))
            .toList();
    Cluster cluster =
        new Cluster("any", "/", members, Map.of("all", Map.of()), List.of(), List.of());
    ModuleContents all = new ModuleContents(steps, Optional.empty(), false, List.of(), Map.of());
    return Planner.order(cluster, Map.of("all", all), 1);
  }

  static ModuleContents module(StepSpec<?> spec) {
    return new ModuleContents(
        List.of(new Fixed<>(spec)), Optional.empty(), false, List.of(), Map.of());
  }

  static Cluster load(Path folder, byte[] content) throws IOException {
    return ClusterFile.read(Files.write(folder.resolve("c.yaml"), content), folder, System.getenv())
        .check(MODULES)
        .cluster();
  }

  static Link link(Cluster cluster) {
    Cluster stored = Json.read(Json.write(cluster), Cluster.class);
    return new Binder(Path.of(stored.folder())).bind(Link.class, stored.section("link"), "link");
  }
}
