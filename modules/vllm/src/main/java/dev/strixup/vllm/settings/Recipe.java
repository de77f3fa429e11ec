package dev.strixup.vllm.settings;

import dev.strixup.api.Setting;
import dev.strixup.containers.Variables;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.flags.FlagLine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How to serve one model. */
public record Recipe(
    @Setting("The tensor-parallel sizes that work. Default: any that divides the model's heads.")
        List<Integer> tensorParallel,
    @Setting("Whether code from the model's repository may run, at any commit. Default: no.")
        Optional<Boolean> trustRemoteCode,
    @Setting("The only commit whose code may run, as a 40-digit hash.")
        Optional<String> trustedCommit,
    @Setting(
            "Whether to turn off graph capture, which can deadlock across nodes."
                + " Default: yes, except on a single GPU with spare memory.")
        Optional<Boolean> eager,
    @Setting("vLLM's parser for tool calls, or `none`.") Optional<String> toolParser,
    @Setting("vLLM's parser for reasoning, or `none`.") Optional<String> reasoningParser,
    @Setting(
            "The attention backend on ROCm, or `auto` for vLLM's choice. Default: TRITON_ATTN, or auto with MLA.")
        Optional<String> attentionBackend,
    @Setting("The longest request, in tokens.") Optional<Integer> context,
    @Setting("A fixed size for each rank's KV cache, in GiB.") Optional<Double> kvCacheGib,
    @Setting("Environment variables for vLLM.") Map<String, String> env,
    @Setting("Extra environment variables, used when the tensor-parallel size is above 1.")
        Map<String, String> envWhenSplit,
    @Setting("Extra arguments for `vllm serve`, as a shell-style string or a list.")
        List<String> flags) {

  public Recipe {
    tensorParallel = List.copyOf(tensorParallel);
    tensorParallel.forEach(size -> SettingChecks.positive("tensor-parallel", size));
    SettingChecks.require(
        trustedCommit.stream().allMatch(commit -> commit.matches("[0-9a-f]{40}")),
        "trusted-commit",
        "\"" + trustedCommit.orElse("") + "\" is not a commit",
        "Write all 40 digits. A branch or a tag can move to code that you have not read.");
    SettingChecks.positive("context", context.orElse(1));
    SettingChecks.positive("kv-cache-gib", kvCacheGib.orElse(1.0));
    env = Variables.checked(env);
    envWhenSplit = Variables.checked(envWhenSplit);
    flags = Flags.checked(new FlagLine(flags, "vllm"));
  }

  /** Returns this recipe, with unset values taken from the base recipe. */
  Recipe over(Recipe base) {
    return new Recipe(
        tensorParallel.isEmpty() ? base.tensorParallel : tensorParallel,
        trustRemoteCode.or(base::trustRemoteCode),
        trustedCommit.or(base::trustedCommit),
        eager.or(base::eager),
        toolParser.or(base::toolParser),
        reasoningParser.or(base::reasoningParser),
        attentionBackend.or(base::attentionBackend),
        context.or(base::context),
        kvCacheGib.or(base::kvCacheGib),
        merged(base.env, env),
        merged(base.envWhenSplit, envWhenSplit),
        flags.isEmpty() ? base.flags : flags);
  }

  private static Map<String, String> merged(Map<String, String> base, Map<String, String> over) {
    Map<String, String> all = new TreeMap<>(base);
    all.putAll(over);
    return all;
  }
}
