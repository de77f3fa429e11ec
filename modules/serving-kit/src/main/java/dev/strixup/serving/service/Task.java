package dev.strixup.serving.service;

import java.util.Locale;
import java.util.Optional;

/** What a model is for, which decides the kind of request that proves it. */
public enum Task {
  CHAT,
  EMBEDDING,
  RERANK;

  /**
   * Parses the name that the supervisor's files use, which is the one that {@link #toString}
   * returns.
   */
  public static Task named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT));
  }

  /** Returns a note for the user if the model generates no text. */
  public Optional<String> note() {
    return switch (this) {
      case CHAT -> Optional.empty();
      case EMBEDDING ->
          Optional.of("This is an embedding model: it answers at /v1/embeddings, and cannot chat");
      case RERANK ->
          Optional.of("This is a reranking model: it answers at /v1/rerank, and cannot chat");
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
