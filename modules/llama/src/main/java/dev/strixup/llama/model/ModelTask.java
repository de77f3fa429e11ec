package dev.strixup.llama.model;

import static java.util.function.Predicate.not;

import dev.strixup.api.Scope;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.service.Task;
import java.util.List;
import java.util.Optional;

/**
 * Infers a model's task from its header and the flags, unless its {@code task} setting is given.
 */
final class ModelTask {
  private ModelTask() {}

  static Task of(Model model, LlamaSettings settings) {
    return settings
        .scope()
        .map(Scope::task)
        .filter(not(String::isEmpty))
        .map(Task::named)
        .orElseGet(() -> of(model, settings.flags()));
  }

  private static Task of(Model model, List<String> flags) {
    ModelShape shape = new ModelShape(model.config());
    Optional<String> pooling = pooling(shape, flags);
    if (pooling.isPresent()) {
      return pooling.get().equals("rank") ? Task.RERANK : Task.EMBEDDING;
    }
    // Without a pooling type, a chat model still chats, even with --embeddings.
    if (!shape.isEncoder()) {
      return Task.CHAT;
    }
    // In a file on the hub, the tensor table may start too far in to be read before the download.
    boolean ranks =
        shape.hasClassifier().orElseGet(() -> shape.hasLabels() || isCalledReranker(model));
    return ranks ? Task.RERANK : Task.EMBEDDING;
  }

  /**
   * Returns the pooling type. As in llama.cpp, the last flag that sets it wins, and the header is
   * the fallback.
   */
  static Optional<String> pooling(ModelShape shape, List<String> flags) {
    Optional<String> last =
        Flags.options(flags).stream()
            .filter(option -> option.matches("--rerank(ing)?|--pooling"))
            .reduce((earlier, later) -> later);
    return last.flatMap(
            option -> option.equals("--pooling") ? Flags.value(flags, option) : Optional.of("rank"))
        .filter(type -> !type.equals("none"))
        .or(shape::pooling);
  }

  /**
   * Returns the options that the task needs besides the user's flags. An encoder may not specify a
   * pooling type.
   */
  static List<String> options(Model model, LlamaSettings settings) {
    boolean pooled = pooling(new ModelShape(model.config()), settings.flags()).isPresent();
    return switch (of(model, settings)) {
      case CHAT -> List.of();
      case EMBEDDING ->
          pooled ? List.of("--embeddings") : List.of("--embeddings", "--pooling", "mean");
      case RERANK -> List.of("--reranking");
    };
  }

  private static boolean isCalledReranker(Model model) {
    return (model.id() + "/" + model.files().get(0).name()).matches("(?i).*rerank.*");
  }
}
