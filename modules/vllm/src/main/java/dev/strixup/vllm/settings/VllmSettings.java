package dev.strixup.vllm.settings;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.containers.Variables;
import dev.strixup.serving.Defaults;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.Speculation;
import dev.strixup.serving.flags.FlagLine;
import dev.strixup.serving.service.ServerSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The section {@code vllm}. */
public record VllmSettings(
    @Setting(
            "A model on the hub, as ORGANISATION/NAME or the URL of its page; or the"
                + " path of a folder on the head.")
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
                "What starts the ranks: Ray, or vLLM's native multi-node mode. Under"
                    + " `models`, it is always the native mode.",
            byDefault = "ray")
        Executor executor,
    @Setting(
            "The number of nodes that each layer is split across. Default: as many as the"
                + " recipe allows.")
        Optional<Integer> tensorParallel,
    @Setting(
            value = "The number of groups of nodes that the layers are divided among.",
            byDefault = "1")
        int pipelineParallel,
    @Setting(
            "The longest request, in tokens. Default: the recipe's value. Without one,"
                + " the model's limit, up to 32768, or up to 131072 for a cluster's only"
                + " model if the GPU has room.")
        Optional<Integer> context,
    @Setting(
            value =
                "The share of each node's GPU memory that vLLM takes. Under `models`, the placement sets it.",
            byDefault = "0.9")
        double memoryUtilization,
    @Setting(
            "Whether code from the model's repository may run. Default: no, unless a recipe trusts the commit.")
        Optional<Boolean> trustRemoteCode,
    @Setting(
            value =
                "How tokens are drafted: `off`, `mtp`, `ngram` or `draft`. `auto` uses `draft` if that is set, else what the model's recipe has.",
            byDefault = "auto")
        String speculation,
    @Setting("A second model that drafts tokens, in the same format as `model`.")
        Optional<String> draft,
    @Setting(
            "The draft's branch, tag or commit. Default: `revision` if the draft is in"
                + " the model's repository, otherwise `main`.")
        Optional<String> draftRevision,
    @Setting("How many tokens are drafted at a time. Default: the recipe's, else 3.")
        Optional<Integer> draftTokens,
    @Setting(
            "The edition of the measured defaults. Edition 1 turns them off. Default:"
                + " the newest, starting with your next `apply`.")
        Optional<Integer> defaults,
    @Setting(
            "Environment variables for vLLM and all its ranks. They override ray.env and the"
                + " recipe.")
        Map<String, String> env,
    @Setting(
            "Secret environment variables for the server, each as `{file: PATH}` or `{env:"
                + " NAME}`.")
        Map<String, Secret> secretEnv,
    @Setting(
            "Extra arguments for `vllm serve`, as a shell-style string or a list. They"
                + " override the recipe's.")
        List<String> flags,
    @Setting("Recipes by model. Unset values come from the shipped recipe, if there is one.")
        Map<String, Recipe> recipes,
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

  private static final ServerNames NAMES = ServerNames.first("vllm", 60122);
  private static final Defaults DEFAULTS = new Defaults(VllmSettings.class);
  private static final List<Speculation> SPECULATIONS =
      List.of(
          Speculation.AUTO, Speculation.OFF, Speculation.MTP, Speculation.NGRAM, Speculation.DRAFT);

  /** What places the ranks. */
  public enum Executor {
    RAY,
    NATIVE
  }

  public VllmSettings {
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
    FlagLine line = new FlagLine(flags, "vllm");
    line.takeOpening(
        words -> words.get(0).equals("serve") && words.stream().skip(1).allMatch(name::isAlso));
    context = line.takeCount("--max-model-len", "context", context);
    tensorParallel =
        line.takeCount("-tp|--tensor-parallel-size", "tensor-parallel", tensorParallel);
    line.takeRepeat("--model", "model", name::isAlso);
    line.takeRepeat("--revision", "revision", revision::equals);
    line.takeRepeat("--host", "listen", listen::equals);
    line.takeRepeat("--port", "port", number(port));
    line.takeRepeat("-pp|--pipeline-parallel-size", "pipeline-parallel", number(pipelineParallel));
    line.takeRepeat("--gpu-memory-utilization", "memory-utilization", number(memoryUtilization));
    if (kind != Speculation.AUTO || draftTokens.isPresent()) {
      line.refuse(Arguments::speculates, "speculation, draft or draft-tokens is set already");
    }
    flags = Flags.checked(line);
    SettingChecks.positive("tensor-parallel", tensorParallel.orElse(1));
    SettingChecks.positive("pipeline-parallel", pipelineParallel);
    SettingChecks.positive("context", context.orElse(1));
    SettingChecks.require(
        memoryUtilization > 0 && memoryUtilization <= 1,
        "memory-utilization",
        memoryUtilization + " is not a share of the memory",
        "Choose a number above 0 and at most 1, such as 0.9.");
    SettingChecks.hangSeconds(hangSeconds);
    env = Variables.checked(env);
    Variables.requireNames("secret-env", secretEnv.keySet());
    recipes = Map.copyOf(recipes);
    if (scope.isPresent()) {
      // Ray cannot share a GPU between models.
      executor = Executor.NATIVE;
      servedName = Optional.of(scope.get().model());
      memoryUtilization = scope.get().share();
      flags = Flags.forTask(flags, scope.get().task());
    }
  }

  @Override
  public ServerNames names() {
    return NAMES.in(scope);
  }

  /** The head's port on the fabric for the all-reduce test that precedes a start. */
  public int allReducePort() {
    return names().port(1);
  }

  /** The head's port on the fabric at which the ranks meet. */
  public int rendezvousPort() {
    return names().port(2);
  }

  public Recipe recipe() {
    return Recipes.of(model, recipes);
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

  private static Predicate<String> number(double setting) {
    return text -> text.matches("\\d*\\.?\\d+") && Double.parseDouble(text) == setting;
  }
}
