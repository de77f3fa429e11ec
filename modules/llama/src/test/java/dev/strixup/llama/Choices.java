package dev.strixup.llama;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.llama.settings.LlamaSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Settings for a test: the defaults, with some fields changed. */
public final class Choices {
  public String model = FakeCluster.REPOSITORY + ":Q4_K_M";
  public Optional<Secret> token = Optional.empty();
  public String projector = "auto";
  public Optional<String> nodes = Optional.empty();
  public Optional<Integer> context = Optional.empty();
  public Map<String, String> env = Map.of();
  public Map<String, Secret> secretEnv = Map.of();
  public List<String> flags = List.of();
  public Optional<String> servedName = Optional.empty();
  public Optional<Scope> scope = Optional.empty();

  public static LlamaSettings usual() {
    return with(choices -> {});
  }

  public static LlamaSettings with(Consumer<Choices> edit) {
    Choices c = new Choices();
    edit.accept(c);
    return new LlamaSettings(
        c.model,
        "main",
        "http://hub.test",
        c.token,
        c.projector,
        c.nodes,
        c.context,
        Optional.empty(),
        c.env,
        c.secretEnv,
        c.flags,
        "127.0.0.1",
        8000,
        c.servedName,
        Optional.empty(),
        false,
        300,
        c.scope);
  }
}
