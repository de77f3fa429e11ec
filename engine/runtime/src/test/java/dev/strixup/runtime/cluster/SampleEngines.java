package dev.strixup.runtime.cluster;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Placement;
import dev.strixup.api.Problem;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.api.Sizing;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.runtime.cluster.ModuleContents.WithModels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The engines app and other, which require the module door and share two keys with it; the module
 * box, which runs for each model; and lone, which runs only without models. A model such as {@code
 * m40} takes 40 GiB, and a node has 90 GiB for models.
 */
public final class SampleEngines {
  public static final long GIB = 1L << 30;

  public record Served(
      @Setting("Model.") String model,
      @Setting(value = "Tokens.", byDefault = "1") int maxContext,
      @Setting("Token.") Optional<Secret> token,
      @Setting("Port.") Optional<Integer> port,
      @Setting("Key.") Optional<Secret> apiKey,
      Optional<Scope> scope) {}

  public record Door(
      @Setting("Port.") Optional<Integer> port,
      @Setting("Key.") Optional<Secret> apiKey,
      Optional<Placement> placement) {}

  public record Box(@Setting(value = "Image.", byDefault = "usual") String image) {}

  /** The models whose size has been asked for. */
  public final List<String> sized = new CopyOnWriteArrayList<>();

  public final SortedMap<String, ModuleContents> installed = new TreeMap<>();

  public SampleEngines() {
    installed.put("app", engine("app", Map.of()));
    installed.put("other", engine("other", Map.of("box.image", "others")));
    installed.put("box", plain("box", Box.class, false, WithModels.EACH));
    installed.put("lone", plain("lone", Box.class, false, WithModels.NEVER));
    installed.put("door", plain("door", Door.class, true, WithModels.ONCE));
  }

  /** A file whose first line lists the nodes a and b. */
  public static ClusterFile file(String text) {
    return file("a b", text);
  }

  /** Each node is {@code HOST} or {@code HOST=NAME}. */
  public static ClusterFile file(String nodes, String text) {
    String list =
        Stream.of(nodes.split(" "))
            .map(node -> node.split("="))
            .map(node -> "{ssh: %s.invalid, name: %s}".formatted(node[0], node[node.length - 1]))
            .collect(joining(", "));
    return ClusterFile.parse(Path.of("c.yaml"), "nodes: [" + list + "]\n" + text);
  }

  private ModuleContents engine(String name, Map<String, String> defaults) {
    return new ModuleContents(
        Samples.module(StepSpec.of(name + ".serve", Served.class).displaces().build()).steps(),
        Optional.of(new Server()),
        !name.equals("app"),
        List.of(),
        defaults,
        List.of("door"),
        List.of("door.port", "door.api-key"),
        WithModels.EACH);
  }

  private static ModuleContents plain(String name, Class<?> type, boolean optIn, WithModels runs) {
    List<Step<?>> steps = Samples.module(StepSpec.of(name + ".up", type).build()).steps();
    return new ModuleContents(
        steps, Optional.empty(), optIn, List.of(), Map.of(), List.of(), List.of(), runs);
  }

  private final class Server implements Subject<Served>, ModelServer<Served>, Sizing<Served> {
    @Override
    public Class<Served> settings() {
      return Served.class;
    }

    @Override
    public Map<String, String> validate(Served settings, List<String> nodeNames) {
      if (settings.maxContext() < 1) {
        throw new InvalidSetting("max-context", "too short", "Raise it.");
      }
      return Map.of("model", settings.model());
    }

    @Override
    public Optional<ModelServer<Served>> modelServer() {
      return Optional.of(this);
    }

    @Override
    public Optional<Sizing<Served>> sizing() {
      return Optional.of(this);
    }

    @Override
    public List<Integer> nodeCounts(Served settings, int most) {
      return IntStream.rangeClosed(1, most).boxed().toList();
    }

    @Override
    public IntToLongFunction bytesPerNode(Inspection<Served> inspection) {
      String model = inspection.settings().model();
      sized.add(model);
      if (!model.matches("m\\d+")) {
        throw new StepFailure(new Problem("The hub has no " + model, "", "Check the name."));
      }
      return nodes -> Long.parseLong(model.substring(1)) * GIB / nodes;
    }

    @Override
    public long memory(Node node) {
      return 100 * GIB;
    }

    @Override
    public boolean serving(Inspection<Served> inspection) {
      return false;
    }

    @Override
    public ModelServer.Endpoint endpoint(Inspection<Served> inspection) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Optional<Benchmark> benchmark(Inspection<Served> inspection) {
      return Optional.empty();
    }

    @Override
    public List<Table> catalog(Optional<Served> settings, List<Node> nodes) {
      return List.of();
    }

    @Override
    public List<Table> fit(Inspection<Served> inspection, String model) {
      return List.of();
    }
  }
}
