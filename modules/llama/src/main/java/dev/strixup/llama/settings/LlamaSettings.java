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
            "A model on the hub, as ORGANISATION/NAME:QUANTISATION or the address of its page or"
                + " file; or the path of a GGUF file on the head.")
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
            "A token for gated and private models. It is used to download, and not kept on a node.")
        Optional<Secret> hfToken,
    @Setting(
            value =
                "The file that lets the model see images, by its name beside the model, or `none`."
                    + " `auto` takes a repository's own, and none for a file on the head.",
            byDefault = "auto")
        String projector,
    @Setting(
            "How many nodes serve, from the head on, or `all`. Default: as few as the model fits on.")
        Optional<String> nodes,
    @Setting(
            "The tokens that all requests at once may hold. Default: the model's, up to 32768, or up to 131072 for a cluster's only model on a GPU with room.")
        Optional<Integer> context,
    @Setting("The processor threads on each node. Default: llama.cpp's choice.")
        Optional<Integer> threads,
    @Setting(
            value =
                "How tokens are drafted: `off`, `mtp`, `ngram`, `mtp+ngram` or `draft`. `auto` uses `draft` if that is set, else what has been measured for the model.",
            byDefault = "auto")
        String speculation,
    @Setting("A second model that drafts tokens, written like `model`.") Optional<String> draft,
    @Setting(
            "The draft's branch, tag or commit. Default: `revision` in the model's own repository, else `main`.")
        Optional<String> draftRevision,
    @Setting(
            "How many tokens are drafted at a time. Default: the measured number, else 3, or 64 for `ngram`.")
        Optional<Integer> draftTokens,
    @Setting(
            "The edition of the measured defaults; 1 has none of them. Default: the newest, from your next `apply` on.")
        Optional<Integer> defaults,
    @Setting("Variables for llama.cpp on every node.") Map<String, String> env,
    @Setting("Variables of the server that are secret, each as `{file: PATH}` or `{env: NAME}`.")
        Map<String, Secret> secretEnv,
    @Setting("More arguments for `llama-server`: a line as for a shell, or a list of words.")
        List<String> flags,
    @Setting(value = "The same as `gateway.listen`.", byDefault = "127.0.0.1") String listen,
    @Setting(value = "The same as `gateway.port`.", byDefault = "8000") int port,
    @Setting("The name that clients ask for, whichever model serves. Default: the model's own.")
        Optional<String> servedName,
    @Setting("The same as `gateway.api-key`.") Optional<Secret> apiKey,
    @Setting(value = "The same as `gateway.allow-no-key`.", byDefault = "false") boolean allowNoKey,
    @Setting(
            value =
                "A server that does no work for this long is restarted; while it loads, twice as long.",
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
        "Write a number from 1, or all. Left out, it is as few as the model fits on.");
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

  /** Each worker's port on the fabric. The usual 50052 may be taken by any outgoing connection. */
  public int rpcPort() {
    return names().port(3);
  }

  public boolean isFile() {
    return HubName.isPath(model);
  }

  /** How many of a cluster's nodes the user has asked for, if any number. */
  public Optional<Integer> askedNodes(int clusterSize) {
    return nodes.map(count -> count.equals("all") ? clusterSize : Integer.parseInt(count));
  }

  /** Never {@code auto} if there is a draft. */
  public Speculation speculationKind() {
    return Speculation.of(speculation, draft.isPresent(), SPECULATIONS);
  }

  /** Empty unless the server is to load it. */
  public Optional<String> usedDraft() {
    return draft.filter(any -> speculationKind() == Speculation.DRAFT);
  }

  /** An entry of {@code defaults.json}, if these settings' edition has it. */
  public Optional<JsonObject> measuredDefault(String name) {
    return DEFAULTS.find(name, defaults);
  }
}
