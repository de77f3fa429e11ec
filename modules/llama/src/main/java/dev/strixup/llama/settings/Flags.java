package dev.strixup.llama.settings;

import dev.strixup.containers.Variables;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.Speculation;
import dev.strixup.serving.flags.Flag;
import dev.strixup.serving.flags.FlagLine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The user's arguments. Those that would bypass a setting or a check are refused. */
public final class Flags {
  static final String CONTEXT = "-c|--ctx-size";
  static final String THREADS = "-t|--threads";
  static final String MODEL = "-m|-mu|-hfr?|--model(-url)?|--hf-repo";

  /** The options that name a path that the server writes to. */
  public static final String WRITERS =
      "--slot-save-path|--log-file|--log-prompts-dir|-lcd|--lookup-cache-dynamic";

  private static final String DRAFT_KIND = "--spec-(type|default)";
  private static final String DRAFT_MODEL =
      "-md|-hfr?d|--(model|hf-repo)-draft|--spec-draft-(model|hf)";
  private static final String LAYERS = "-ngl|--(n-)?gpu-layers";

  private static final Map<String, String> TAKEN =
      new TreeMap<>(
          Map.of(
              "--reuse-port", "one server listens on the port",
              "--api-key(-file)?", "set gateway.keys",
              "--api-prefix", "the gateway forwards request paths unchanged",
              "--ssl-.*", "set gateway.tls",
              "-hft|--hf-token", "set hf-token",
              "-dr|-hff|--models-.*|--docker-repo|--hf-file", "set model",
              "-mmu?|--mmproj(-url)?", "set projector",
              "--rpc",
                  "strixup places the layers, and the nodes setting says how many nodes to"
                      + " use",
              "-lv|--(log-)?verbosity|--log-(disable|jsonl)",
                  "strixup reads the layer placement from the log; use --verbose for more detail",
              "--sleep-idle-seconds", "the check for hangs would keep the server awake"));

  private Flags() {}

  /**
   * Returns the flags that request what strixup does anyway, in a spelling that not every build
   * accepts: all layers on the GPUs, flash attention, and no memory mapping.
   */
  public static List<Flag> implied(List<String> flags) {
    return Flag.among(flags).stream().filter(Flags::isImplied).toList();
  }

  /** Returns the flags to pass to the server, without the implied ones. */
  public static List<String> passed(List<String> flags) {
    return Flag.without(flags, Flags::isImplied);
  }

  /** A context of 0 stands for the longest that the model allows. */
  public static boolean askForWholeContext(List<String> flags) {
    return Flag.among(flags).stream().anyMatch(Flags::isWholeContext);
  }

  /** Whether the flags configure speculation, in which case strixup must not. */
  public static boolean chooseSpeculation(List<String> flags) {
    return Flag.among(flags).stream().anyMatch(flag -> flag.is(DRAFT_KIND + "|" + DRAFT_MODEL));
  }

  /**
   * Refuses flags that conflict with the speculation settings. With a draft, a flag may still give
   * the draft's type.
   */
  static void refuseOtherSpeculation(FlagLine line, Speculation kind, boolean hasTokens) {
    String instead =
        kind == Speculation.DRAFT ? "draft is set already" : "speculation is " + kind + " already";
    line.refuse(flag -> flag.is(DRAFT_MODEL) && kind != Speculation.AUTO, instead);
    line.refuse(
        flag -> flag.is(DRAFT_KIND) && kind != Speculation.AUTO && kind != Speculation.DRAFT,
        instead);
    line.refuse(flag -> flag.is("--spec-draft-n-max") && hasTokens, "draft-tokens is set already");
  }

  /** Returns the option names in the flags, as llama.cpp reads them. */
  public static List<String> options(List<String> flags) {
    return Flag.among(flags).stream().map(Flag::name).toList();
  }

  /** The last value that is given to an option, by any of its names. */
  public static Optional<String> value(List<String> flags, String... names) {
    return Flag.among(flags).stream()
        .filter(flag -> List.of(names).contains(flag.name()))
        .flatMap(flag -> flag.values().stream().limit(1))
        .reduce((first, last) -> last);
  }

  /**
   * Checks and returns the remaining flags. Each value becomes a separate word, as llama.cpp
   * requires.
   */
  static List<String> checked(FlagLine line, boolean hasContext, boolean hasThreads) {
    line.refuse(flag -> flag.is(THREADS) && hasThreads, "threads is set already");
    TAKEN.forEach((names, instead) -> line.refuse(flag -> flag.is(names), instead));
    line.refuse(
        flag -> flag.is(LAYERS) && !isImplied(flag),
        "strixup puts every layer on a GPU, and the nodes setting says how many nodes to use");
    line.refuse(
        flag -> flag.is(CONTEXT) && (hasContext || !isWholeContext(flag)),
        "set context to a number of tokens, and only once");
    return line.remaining().stream()
        .flatMap(
            flag ->
                Stream.concat(Stream.of(flag.words().get(0).split("=")[0]), flag.values().stream()))
        .toList();
  }

  /**
   * Refuses variables that set options, since llama.cpp also reads most options from the
   * environment.
   */
  static void checkVariables(String key, Set<String> names) {
    for (String name : names) {
      SettingChecks.require(
          !name.matches("LLAMA_(ARG_.*|API_KEY)|HF_TOKEN"),
          key,
          name + " would set an option without strixup's checks",
          "Use the matching setting, such as gateway.keys, or llama.flags.");
    }
    Variables.requireNames(key, names);
  }

  private static boolean isImplied(Flag flag) {
    return flag.is(LAYERS)
        ? flag.value().orElse("").matches("all|auto|-1|99|[1-9]\\d{2,}")
        : flag.is("--no-mmap|-fa|--flash-attn") && flag.values().isEmpty();
  }

  private static boolean isWholeContext(Flag flag) {
    return flag.is(CONTEXT) && flag.value().equals(Optional.of("0"));
  }
}
