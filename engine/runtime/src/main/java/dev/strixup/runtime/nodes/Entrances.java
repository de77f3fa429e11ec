package dev.strixup.runtime.nodes;

import dev.strixup.api.Entrance;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Scope;
import dev.strixup.api.Subject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The entrances, such as the gateway, between a cluster's clients and its model server. There may
 * be none.
 */
public record Entrances(ClusterAccess access, Map<String, Subject<?>> subjects) {
  private record OnHead<S>(Entrance<S> entrance, Inspection<S> head) {
    boolean answers() {
      return entrance.answers(head);
    }

    ModelServer.Endpoint endpoint(ModelServer.Endpoint server) {
      return entrance.endpoint(head, server);
    }

    void releaseAll() {
      entrance.releaseAll(head);
    }

    void wake(int server) {
      entrance.wake(head, server);
    }

    int hold(String holder, List<Integer> servers) {
      return entrance.hold(head, holder, servers);
    }

    void release(String holder, boolean interrupted) {
      entrance.release(head, holder, interrupted);
    }
  }

  public boolean answer() {
    return all().allMatch(OnHead::answers);
  }

  /** The server's API as clients reach it. */
  public ModelServer.Endpoint endpoint(ModelServer.Endpoint server) {
    return all().findFirst().map(entrance -> entrance.endpoint(server)).orElse(server);
  }

  /** See {@link Entrance#hold}. */
  public int hold(String holder, List<Integer> servers) {
    return all().mapToInt(entrance -> entrance.hold(holder, servers)).sum();
  }

  public void releaseAll() {
    all().forEach(OnHead::releaseAll);
  }

  public void wake(Scope server) {
    all().filter(any -> server.onDemand()).forEach(entrance -> entrance.wake(server.number()));
  }

  public void release(String holder, boolean interrupted) {
    all().forEach(entrance -> entrance.release(holder, interrupted));
  }

  private Stream<OnHead<?>> all() {
    return subjects.entrySet().stream()
        .flatMap(module -> onHead(module.getKey(), module.getValue()).stream());
  }

  private <S> Optional<OnHead<?>> onHead(String module, Subject<S> subject) {
    return subject
        .entrance()
        .map(
            entrance ->
                new OnHead<>(
                    entrance,
                    new StepContext(access).inspection(module, subject.settings(), 0, List.of())));
  }
}
