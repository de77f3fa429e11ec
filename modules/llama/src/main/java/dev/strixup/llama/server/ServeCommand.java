package dev.strixup.llama.server;

import dev.strixup.llama.model.Allowance;
import dev.strixup.llama.model.Drafting;
import dev.strixup.llama.model.MemoryDemand;
import dev.strixup.llama.model.ModelShape;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.flags.Flag;
import dev.strixup.serving.flags.NamedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The command lines of the head's server and of a worker. Later words win over earlier ones.
 *
 * @param files those that the flags name
 * @param workers the fabric addresses of the other nodes that serve
 * @param offered those of {@link #OPTIONAL} that the image has
 * @param tensorSplit what {@link ServedModel#tensorSplit} says
 */
record ServeCommand(
    LlamaSettings settings,
    Model model,
    NamedFiles files,
    List<String> workers,
    boolean gpu,
    List<String> offered,
    String tensorSplit,
    Allowance allowance) {
  /** Stands among the options for a build that computes with ROCm. */
  static final String ROCM = "rocm";

  /** The options, the types of speculation and the backend that some builds lack. */
  static final List<String> OPTIONAL =
      List.of(
          "--load-mode",
          "--no-mmap",
          "--direct-io",
          "--fit",
          "--no-cache-idle-slots",
          "--offline",
          "--tensor-split",
          "--ctx-checkpoints",
          Drafting.MTP,
          Drafting.NGRAM,
          ROCM);

  /** Where the head's container has the files of a model that is not from the hub. */
  static final String MOUNTED = "/models";

  static final String DRAFT_MOUNTED = "/draft";

  /**
   * The most requests that the gateway passes on at once. Each takes one of the server's HTTP
   * threads, also while it waits for a slot. With none to spare, the supervisor could not read the
   * counters, and would take a busy server for a hung one.
   */
  static final int CAPACITY = 128;

  private static final int SPARE_THREADS = 32;
  private static final int EVERY_LAYER = 9999;

  /** Only from this level does the log say where the layers are. */
  private static final List<String> VERBOSITY = List.of("--verbosity", "4");

  private static final String NAMES_DEVICES =
      "-(mm)?devd?|-otd?|--[\\w-]*(device(?!s)|override.tensor)[\\w-]*";

  /** With these, the user shares out the layers, or changes the devices that the shares are for. */
  private static final Pattern SHARES_LAYERS =
      Pattern.compile("-ts|--tensor-split|-dev|--device|-sm|--split-mode");

  static String endpoint(LlamaSettings settings, String address) {
    return address + ":" + settings.rpcPort();
  }

  List<String> server() {
    ServedModel served = new ServedModel(settings);
    String folder = folder(model, MOUNTED);
    List<String> words = new ArrayList<>(List.of("llama-server"));
    words.addAll(VERBOSITY);
    // Flags that name devices are read against the workers that are known by then.
    if (!workers.isEmpty()) {
      add(
          words,
          "--rpc",
          String.join(",", workers.stream().map(worker -> endpoint(settings, worker)).toList()));
    }
    if (!tensorSplit.isEmpty()
        && Flags.options(settings.flags()).stream().noneMatch(SHARES_LAYERS.asMatchPredicate())) {
      addIfOffered(words, "--tensor-split", tensorSplit);
    }
    add(words, "--model", folder + served.firstPart(model).name());
    add(words, "--alias", settings.servedName().orElse(served.name()));
    served.projector(model).ifPresent(file -> add(words, "--mmproj", folder + file.name()));
    tuning(words);
    words.addAll(draftFile());
    add(words, "--host", settings.names().socketInside(), "--metrics");
    add(words, "--threads-http", "" + (CAPACITY + SPARE_THREADS));
    words.addAll(flags());
    return words;
  }

  /** The user's own words, which end the command line. */
  List<String> flags() {
    return Flags.passed(files.flags());
  }

  /** The server's arguments that mean the same without its model, addresses, GPU and workers. */
  List<String> rehearsed() {
    List<String> words = new ArrayList<>(VERBOSITY);
    tuning(words);
    add(words, "--metrics");
    words.addAll(Flag.without(flags(), flag -> flag.is(NAMES_DEVICES)));
    return words;
  }

  /** What the settings ask of speculation, and what {@code auto} does if the image can. */
  List<String> speculation() {
    Drafting drafting = new Drafting(model, settings, allowance);
    return !allowance.speculates() || offered.containsAll(drafting.types())
        ? drafting.options()
        : List.of();
  }

  /** Without a GPU the draft stays on the head, as the log's count of offloaded layers assumes. */
  List<String> draftFile() {
    return model
        .draft()
        .map(
            draft ->
                List.of(
                    "--spec-draft-model",
                    folder(draft, DRAFT_MOUNTED)
                        + ServedModel.draft(settings).firstPart(draft).name(),
                    "--spec-draft-ngl",
                    "" + (gpu ? EVERY_LAYER : 0)))
        .orElse(List.of());
  }

  private static String folder(Model model, String mounted) {
    return (model.isFolder() ? mounted : HubCache.IN_CONTAINER.snapshot(model)) + "/";
  }

  private void tuning(List<String> words) {
    MemoryDemand demand = MemoryDemand.of(model, settings, allowance);
    words.addAll(new ServedModel(settings).taskOptions(model));
    add(words, "--ctx-size", "" + demand.context());
    add(words, "--n-gpu-layers", "" + offloadedLayers(), "--flash-attn", "on");
    threads(words);
    if (demand.batch() > 0) {
      add(words, "--batch-size", "" + demand.batch(), "--ubatch-size", "" + demand.batch());
    } else if (!gpu) {
      // Work shows only between batches, and a processor may take minutes over the usual one.
      add(words, "--batch-size", "256");
    } else if (offered.contains(ROCM)
        && workers.isEmpty()
        && Flags.value(settings.flags(), "-ub", "--ubatch-size").isEmpty()) {
      // Several nodes overlap their work on a prompt better with smaller pieces.
      settings
          .measuredDefault("ubatch-on-rocm")
          .ifPresent(size -> add(words, "--ubatch-size", "" + size.getInt("tokens")));
    }
    if (allowance.tableOnDisk()) {
      add(words, "--lazy-mode", "on");
    }
    // Mapped files take the unified memory twice, and large ones hang the load over RPC.
    if (offered.contains("--load-mode")) {
      add(words, "--load-mode", "dio");
    } else {
      addIfOffered(words, "--no-mmap");
      addIfOffered(words, "--direct-io");
    }
    // A bad fit is to be an error, not a slower server.
    addIfOffered(words, "--fit", "off");
    // Else each of the supervisor's probes would move the users' prompts out of the nodes' caches.
    addIfOffered(words, "--no-cache-idle-slots");
    addIfOffered(words, "--offline");
    String checkpoints = new ServedModel(settings).checkpoints(model, demand.context());
    if (!checkpoints.isEmpty()) {
      addIfOffered(words, "--ctx-checkpoints", checkpoints);
    }
    words.addAll(speculation());
  }

  List<String> worker(String program, String address) {
    List<String> words = new ArrayList<>(List.of(program));
    add(words, "--host", address, "--port", "" + settings.rpcPort());
    threads(words);
    return words;
  }

  /** A head without a GPU is no device to llama.cpp, so its share is what is not offloaded. */
  private int offloadedLayers() {
    int withOutput = new ModelShape(model.config()).layers() + 1;
    return gpu ? EVERY_LAYER : withOutput * workers.size() / (workers.size() + 1);
  }

  private void threads(List<String> words) {
    settings.threads().ifPresent(count -> add(words, "--threads", "" + count));
  }

  private void addIfOffered(List<String> words, String... option) {
    if (offered.contains(option[0])) {
      add(words, option);
    }
  }

  private static void add(List<String> words, String... more) {
    words.addAll(List.of(more));
  }
}
