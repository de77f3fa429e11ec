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
  public String revision = "main";
  public String projector = "auto";
  public Optional<String> nodes = Optional.empty();
  public Optional<Integer> context = Optional.empty();
  public String speculation = "auto";
  public Optional<String> draft = Optional.empty();
  public Optional<String> draftRevision = Optional.empty();
  public Optional<Integer> draftTokens = Optional.empty();

  /** As in a state from before there were editions. */
  public Optional<Integer> defaults = Optional.empty();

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
        c.revision,
        "http://hub.test",
        c.token,
        c.projector,
        c.nodes,
        c.context,
        Optional.empty(),
        c.speculation,
        c.draft,
        c.draftRevision,
        c.draftTokens,
        c.defaults,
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
