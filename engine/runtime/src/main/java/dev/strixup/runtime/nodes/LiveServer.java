package dev.strixup.runtime.nodes;

import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Subject;
import java.util.List;
import java.util.Optional;

/** One model server, queried through its serving engine's bundle. */
public final class LiveServer<S> {
  private final ClusterAccess view;
  private final String module;
  private final Class<S> settings;
  private final ModelServer<S> server;

  private LiveServer(ClusterAccess view, String module, Class<S> settings, ModelServer<S> server) {
    this.view = view;
    this.module = module;
    this.settings = settings;
    this.server = server;
  }

  /** Empty if none of the view's modules serves a model. */
  public static Optional<LiveServer<?>> of(LiveState view) {
    return view.subjects().entrySet().stream()
        .flatMap(module -> of(view.access(), module.getKey(), module.getValue()).stream())
        .findFirst();
  }

  private static <S> Optional<LiveServer<?>> of(
      ClusterAccess view, String module, Subject<S> subject) {
    return subject.modelServer().map(it -> new LiveServer<>(view, module, subject.settings(), it));
  }

  public ModelServer.Condition condition() {
    return server.condition(on(0));
  }

  public ModelServer.Endpoint endpoint() {
    return server.endpoint(on(0));
  }

  public Optional<Change> restartInPlace(int node) {
    return server.restartInPlace(on(node));
  }

  private Inspection<S> on(int node) {
    return new StepContext(view).inspection(module, settings, node, List.of());
  }
}
