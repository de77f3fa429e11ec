package dev.strixup.llama.settings;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.containers.Variables;
import dev.strixup.serving.Defaults;
import dev.strixup.serving.HubName;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.Speculation;
import dev.strixup.serving.flags.FlagLine;
import dev.strixup.serving.service.ServerSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The section {@code llama}. */
public record LlamaSettings(
    @Setting(
            "A model on the hub, as ORGANISATION/NAME:QUANTISATION or the URL of its"
                + " page or file; or the path of a GGUF file on the head.")
        String model,
    @Setting(
            value = "A branch, tag or commit. It is resolved once, and that commit is kept.",
            byDefault = "main")
        String revision,
    @Setting(
            value = "The Hugging Face Hub, or a mirror of it.",
            byDefault = "https://huggingface.co")
        String hub,
    @Setting(
            "A token for gated and private models. It is used only for downloads, and"
                + " is not stored on a node.")
        Optional<Secret> hfToken,
    @Setting(
            value =
                "The name of the file, next to the model, that lets it see images, or"
                    + " `none`. `auto` uses the repository's projector, or none if the model"
                    + " is a file on the head.",
            byDefault = "auto")
        String projector,
    @Setting(
            "How many nodes serve the model, starting with the head, or `all`. Default:"
                + " the fewest that it fits on.")
        Optional<String> nodes,
    @Setting(
            "The context size in tokens, shared by all concurrent requests. Default:"
                + " the model's limit, up to 32768, or up to 131072 for a cluster's only"
                + " model if the GPU has room.")
        Optional<Integer> context,
    @Setting("The number of CPU threads on each node. Default: llama.cpp's choice.")
        Optional<Integer> threads,
    @Setting(
            value =
                "How tokens are drafted: `off`, `mtp`, `ngram`, `mtp+ngram` or `draft`. `auto` uses `draft` if that is set, else what has been measured for the model.",
            byDefault = "auto")
        String speculation,
    @Setting("A second model that drafts tokens, in the same format as `model`.")
        Optional<String> draft,
    @Setting(
            "The draft's branch, tag or commit. Default: `revision` if the draft is in"
                + " the model's repository, otherwise `main`.")
        Optional<String> draftRevision,
    @Setting(
            "How many tokens are drafted at a time. Default: the measured number, else 3, or 64 for `ngram`.")
        Optional<Integer> draftTokens,
    @Setting(
            "The edition of the measured defaults. Edition 1 turns them off. Default:"
                + " the newest, starting with your next `apply`.")
        Optional<Integer> defaults,
    @Setting("Environment variables for llama.cpp on every node.") Map<String, String> env,
    @Setting(
            "Secret environment variables for the server, each as `{file: PATH}` or `{env:"
                + " NAME}`.")
        Map<String, Secret> secretEnv,
    @Setting("Extra arguments for `llama-server`, as a shell-style string or a list.")
        List<String> flags,
    @Setting(value = "The same as `gateway.listen`.", byDefault = "127.0.0.1") String listen,
    @Setting(value = "The same as `gateway.port`.", byDefault = "8000") int port,
    @Setting(
            "The model name that clients request, whichever model is served. Default: the"
                + " model's own name.")
        Optional<String> servedName,
    @Setting("The same as `gateway.api-key`.") Optional<Secret> apiKey,
    @Setting(value = "The same as `gateway.allow-no-key`.", byDefault = "false") boolean allowNoKey,
    @Setting(
            value =
                "A server that makes no progress for this many seconds is restarted."
                    + " The limit is doubled while it loads.",
            byDefault = "300")
        int hangSeconds,
    Optional<Scope> scope)
    implements ServerSettings {

  private static final ServerNames NAMES = ServerNames.first("llama", 60123);
  private static final Defaults DEFAULTS = new Defaults(LlamaSettings.class);
  private static final List<Speculation> SPECULATIONS = List.of(Speculation.values());

  public LlamaSettings {
    hub = SettingChecks.hub(hub);
    ModelName name = ModelName.of(model, revision, hub);
    model = name.model();
    revision = name.revision();
    SettingChecks.revision(revision);
    SettingChecks.servedName(servedName);
    if (draft.isPresent()) {
      ModelName ofDraft = name.draft(draft.get(), draftRevision);
      draft = Optional.of(ofDraft.model());
      draftRevision = Optional.of(ofDraft.revision());
    }
    Speculation.checkTokens(draftTokens);
    DEFAULTS.check(defaults);
    Speculation kind = Speculation.of(speculation, draft.isPresent(), SPECULATIONS);
    FlagLine line = new FlagLine(flags, "llama-server");
    context = line.takeCount(Flags.CONTEXT, "context", context);
    threads = line.takeCount(Flags.THREADS, "threads", threads);
    line.takeRepeat(Flags.MODEL, "model", name::isAlso);
    line.takeRepeat("--host", "listen", listen::equals);
    line.takeRepeat("--port", "port", String.valueOf(port)::equals);
    Flags.refuseOtherSpeculation(line, kind, draftTokens.isPresent());
    flags = Flags.checked(line, context.isPresent(), threads.isPresent());
    SettingChecks.require(
        projector.matches("auto|none|\\P{Cntrl}+\\.gguf"),
        "projector",
        "\"" + projector + "\" is not the name of a GGUF file",
        "Write it like mmproj-F16.gguf, or write auto or none.");
    SettingChecks.require(
        nodes.orElse("all").matches("all|[1-9]\\d{0,8}"),
        "nodes",
        "\"" + nodes.orElse("") + "\" is not a number of nodes",
        "Write a number from 1, or all. The default is the fewest nodes that the model fits on.");
    SettingChecks.positive("context", context.orElse(1));
    SettingChecks.positive("threads", threads.orElse(1));
    SettingChecks.hangSeconds(hangSeconds);
    Flags.checkVariables("env", env.keySet());
    Flags.checkVariables("secret-env", secretEnv.keySet());
    env = Variables.checked(env);
    if (scope.isPresent()) {
      nodes = Optional.of("all");
      servedName = Optional.of(scope.get().model());
    }
  }

  @Override
  public ServerNames names() {
    return NAMES.in(scope);
  }

  /**
   * Returns each worker's port on the fabric. The usual 50052 is avoided, because any outgoing
   * connection may take it.
   */
  public int rpcPort() {
    return names().port(3);
  }

  public boolean isFile() {
    return HubName.isPath(model);
  }

  /** Returns the number of nodes that the user requested, if any. */
  public Optional<Integer> askedNodes(int clusterSize) {
    return nodes.map(count -> count.equals("all") ? clusterSize : Integer.parseInt(count));
  }

  /** Returns the kind of speculation, which is never {@code auto} if a draft is set. */
  public Speculation speculationKind() {
    return Speculation.of(speculation, draft.isPresent(), SPECULATIONS);
  }

  /** Returns the draft, if the server will load it. */
  public Optional<String> usedDraft() {
    return draft.filter(any -> speculationKind() == Speculation.DRAFT);
  }

  /** An entry of {@code defaults.json}, if these settings' edition has it. */
  public Optional<JsonObject> measuredDefault(String name) {
    return DEFAULTS.find(name, defaults);
  }
}
