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
 * The command lines of the head's server and of a worker. Later arguments override earlier ones.
 *
 * @param files the files that the flags name
 * @param workers the fabric addresses of the other nodes that serve
 * @param offered the entries of {@link #OPTIONAL} that the image supports
 * @param tensorSplit the result of {@link ServedModel#tensorSplit}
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
  /** A pseudo-option that marks a ROCm build. */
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
   * The maximum number of requests that the gateway forwards at once. Each occupies one of the
   * server's HTTP threads, even while it waits for a slot. Without spare threads, the supervisor
   * could not read the counters, and would mistake a busy server for a hung one.
   */
  static final int CAPACITY = 128;

  private static final int SPARE_THREADS = 32;
  private static final int EVERY_LAYER = 9999;

  /** The lowest log level that shows where the layers are. */
  private static final List<String> VERBOSITY = List.of("--verbosity", "4");

  private static final String NAMES_DEVICES =
      "-(mm)?devd?|-otd?|--[\\w-]*(device(?!s)|override.tensor)[\\w-]*";

  /**
   * The flags with which the user splits the layers, or changes the devices that the split refers
   * to.
   */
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
    // --rpc comes early, because a flag can name only the devices of workers listed before it.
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

  /** Returns the user's flags, which end the command line. */
  List<String> flags() {
    return Flags.passed(files.flags());
  }

  /** Returns the server's arguments that do not depend on its model, addresses, GPU or workers. */
  List<String> rehearsed() {
    List<String> words = new ArrayList<>(VERBOSITY);
    tuning(words);
    add(words, "--metrics");
    words.addAll(Flag.without(flags(), flag -> flag.is(NAMES_DEVICES)));
    return words;
  }

  /**
   * Returns the speculation options. Those that {@code auto} selects are included only if the image
   * supports them.
   */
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
      // Progress is visible only between batches, and a CPU may need minutes for a default batch.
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
    // Memory-mapped files use the unified memory twice, and large ones hang when loaded over RPC.
    if (offered.contains("--load-mode")) {
      add(words, "--load-mode", "dio");
    } else {
      addIfOffered(words, "--no-mmap");
      addIfOffered(words, "--direct-io");
    }
    // A model that does not fit should fail, rather than run more slowly.
    addIfOffered(words, "--fit", "off");
    // Otherwise each supervisor probe would evict the users' prompts from the nodes' caches.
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

  /**
   * Returns the number of layers to offload. llama.cpp does not count a head without a GPU as a
   * device, so such a head runs the layers that are not offloaded.
   */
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
