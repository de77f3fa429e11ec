package dev.strixup.containers;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A foreground container of the cluster's image. Services and proofs all start this way. */
public record Container(String image, String transport, String address, List<String> options) {
  /** The image by its digest; a fact about the head. */
  public static final String IMAGE = "toolbox.image";

  /**
   * Given for each node once it has the image; the value is its {@link ImageSource#route}. A step
   * that runs a container needs this, so that {@code doctor} reports a missing image only once.
   */
  public static final String STORED = "toolbox.image-stored";

  /** Either rocm or cpu; a fact about the head. */
  public static final String ACCELERATOR = "toolbox.accelerator";

  public static final String ADDRESS = "network.address";
  public static final String TRANSPORT = "network.transport";

  /** The absolute path of a node's Hugging Face hub cache. Without it, the default one is used. */
  public static final String CACHE = "model.cache";

  /**
   * Where the launcher makes a folder for each image's compiled kernels, relative to the home
   * folder.
   */
  public static final String KERNELS = ".cache/vllm/strixup-kernels";

  // gfx1151 needs these, and not every image sets them.
  private static final Map<String, String> ROCM =
      Map.of(
          "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL", "1",
          "FLASH_ATTENTION_TRITON_AMD_ENABLE", "TRUE",
          "VLLM_TARGET_DEVICE", "rocm",
          "VLLM_USE_TRITON_AWQ", "1",
          "MIOPEN_FIND_MODE", "FAST",
          "PYTHONNOUSERSITE", "1");

  public Container {
    options = List.copyOf(options);
  }

  /**
   * Returns a container with the inspected node's GPU and fabric. The step needs the first four
   * facts above, and uses {@link #CACHE}.
   */
  public static Container onFabric(Inspection<?> inspection) {
    Container container =
        new Container(
            inspection.fact(inspection.head(), IMAGE),
            inspection.fact(TRANSPORT),
            inspection.fact(ADDRESS),
            cache(inspection));
    return container.withGpu(inspection);
  }

  /**
   * Adds the inspected node's GPU, if the cluster uses any. The step needs {@link #ACCELERATOR}.
   */
  public Container withGpu(Inspection<?> inspection) {
    return hasGpu(inspection) ? with("--device=/dev/kfd", "--device=/dev/dri").env(ROCM) : this;
  }

  /**
   * Returns a container without the GPU or the fabric. The step needs {@link #IMAGE}, and uses
   * {@link #CACHE}.
   */
  public static Container plain(Inspection<?> inspection) {
    return new Container(inspection.fact(inspection.head(), IMAGE), "none", "", cache(inspection));
  }

  private static List<String> cache(Inspection<?> inspection) {
    return inspection.findFact(inspection.node(), CACHE).stream()
        .map(folder -> "--hub-cache=" + folder)
        .toList();
  }

  public static boolean hasGpu(Inspection<?> inspection) {
    return inspection.fact(inspection.head(), ACCELERATOR).equals("rocm");
  }

  /** The program of one rank of an all-reduce, in Python. */
  public static String allReduceProgram() {
    return Command.resource(Container.class, "allreduce.py");
  }

  /** The script that a service installs in order to start containers by itself. */
  public static String launcher() {
    return Command.resource(Container.class, "container.sh");
  }

  public boolean usesRdma() {
    return isRdma(transport);
  }

  public static boolean isRdma(String transport) {
    return transport.equals("roce") || transport.equals("infiniband");
  }

  /** Names the container, and replaces any other container of that name. */
  public Container named(String name) {
    return with("--name=" + name, "--replace");
  }

  /** Shares a running container's process namespace, in which a Ray client looks for its node. */
  public Container beside(String other) {
    return new Container(image, transport, address, List.of("--beside=" + other))
        .with(options.toArray(String[]::new));
  }

  /** Adds options of {@code podman run}, each as one word. */
  public Container with(String... more) {
    return new Container(
        image, transport, address, Stream.concat(options.stream(), Stream.of(more)).toList());
  }

  /**
   * Adds variables, which win over earlier ones. They are visible in argument lists, so they must
   * not be secrets.
   */
  public Container env(Map<String, String> variables) {
    return with(
        new TreeMap<>(variables)
            .entrySet().stream()
                .map(entry -> "--env=" + entry.getKey() + "=" + entry.getValue())
                .toArray(String[]::new));
  }

  public Command run(List<String> command) {
    return Command.script(Container.class, "container.sh").with(arguments(command));
  }

  /**
   * Runs the command under the user's service manager, with the groups and limits that services
   * get.
   */
  public Command runAsService(List<String> command) {
    return Command.script(Container.class, "as-service.sh", launcher()).with(arguments(command));
  }

  /**
   * Returns a command line that runs the command through a copy of the {@link #launcher} at the
   * given path.
   */
  public List<String> runThrough(String launcher, List<String> command) {
    return Stream.concat(Stream.of("/bin/bash", launcher), arguments(command).stream()).toList();
  }

  private List<String> arguments(List<String> command) {
    List<String> words = new ArrayList<>(List.of(transport, address));
    words.addAll(options);
    words.add(image);
    words.addAll(command);
    return words;
  }
}
