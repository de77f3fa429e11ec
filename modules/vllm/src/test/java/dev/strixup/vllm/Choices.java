package dev.strixup.vllm;

import dev.strixup.api.Secret;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Settings for a test: the defaults, with some fields changed. */
final class Choices {
  String model = FakeCluster.MODEL;
  Optional<Secret> token = Optional.empty();
  VllmSettings.Executor executor = VllmSettings.Executor.RAY;
  Optional<Integer> tensor = Optional.empty();
  int pipeline = 1;
  Optional<Integer> context = Optional.empty();
  Optional<Boolean> trust = Optional.empty();
  Map<String, String> env = Map.of();
  List<String> flags = List.of();
  Map<String, Recipe> recipes = Map.of();
  String listen = "127.0.0.1";
  Optional<Secret> key = Optional.empty();
  boolean allowNoKey;

  static VllmSettings usual() {
    return with(choices -> {});
  }

  static VllmSettings with(Consumer<Choices> edit) {
    Choices c = new Choices();
    edit.accept(c);
    return new VllmSettings(
        c.model,
        "main",
        "http://hub.test/",
        c.token,
        c.executor,
        c.tensor,
        c.pipeline,
        c.context,
        0.9,
        c.trust,
        c.env,
        c.flags,
        c.recipes,
        c.listen,
        8000,
        c.key,
        c.allowNoKey,
        300);
  }
}
