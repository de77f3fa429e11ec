package dev.strixup.vllm;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Settings for a test: the defaults, with some fields changed. */
public final class Choices {
  public String model = FakeCluster.MODEL;
  public String revision = "main";
  public Optional<Secret> token = Optional.empty();
  public VllmSettings.Executor executor = VllmSettings.Executor.RAY;
  public Optional<Integer> tensor = Optional.empty();
  public int pipeline = 1;
  public Optional<Integer> context = Optional.empty();
  public Optional<Boolean> trust = Optional.empty();
  public String speculation = "auto";
  public Optional<String> draft = Optional.empty();
  public Optional<String> draftRevision = Optional.empty();
  public Optional<Integer> draftTokens = Optional.empty();

  /** As in a state from before there were editions. */
  public Optional<Integer> defaults = Optional.empty();

  public Map<String, String> env = Map.of();
  public Map<String, Secret> secretEnv = Map.of();
  public List<String> flags = List.of();
  public Map<String, Recipe> recipes = Map.of();
  public String listen = "127.0.0.1";
  public Optional<String> servedName = Optional.empty();
  public Optional<Scope> scope = Optional.empty();
  public Optional<Secret> key = Optional.empty();
  public int hangSeconds = 300;

  public static VllmSettings usual() {
    return with(choices -> {});
  }

  public static VllmSettings with(Consumer<Choices> edit) {
    Choices c = new Choices();
    edit.accept(c);
    return new VllmSettings(
        c.model,
        c.revision,
        "http://hub.test/",
        c.token,
        c.executor,
        c.tensor,
        c.pipeline,
        c.context,
        0.9,
        c.trust,
        c.speculation,
        c.draft,
        c.draftRevision,
        c.draftTokens,
        c.defaults,
        c.env,
        c.secretEnv,
        c.flags,
        c.recipes,
        c.listen,
        8000,
        c.servedName,
        c.key,
        false,
        c.hangSeconds,
        c.scope);
  }
}
