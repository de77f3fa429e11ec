package dev.strixup.runtime.nodes;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Scope;
import dev.strixup.api.Subject;
import dev.strixup.api.Upgrade;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.ssh.Refusal;
import dev.strixup.workflows.StoredProblem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The current state of a cluster's nodes, as its modules report it. */
public record LiveState(ClusterAccess access, Map<String, ModuleContents> installed) {
  /** The versions that the nodes could upgrade to. */
  public record Offer(Versions versions, List<StoredProblem> warnings) {
    public static final Offer NONE = new Offer(Versions.NONE, List.of());
  }

  private interface Question<A> {
    <S> A ask(Subject<S> subject, Inspection<S> inspection);
  }

  private interface ServerTest extends Question<Optional<Boolean>> {
    <S> boolean holds(ModelServer<S> server, Inspection<S> inspection);

    @Override
    default <S> Optional<Boolean> ask(Subject<S> subject, Inspection<S> inspection) {
      return subject.modelServer().map(server -> holds(server, inspection));
    }
  }

  private record Answer<A>(String node, String module, A value) {}

  /** Returns the versions on each node. An unreachable node contributes none. */
  public Versions versions() {
    return Versions.of(onEachNode(LiveState::versions).stream());
  }

  /** Asks about each node of the cluster, and then about each node of each of its servers. */
  private <A> List<A> onEachNode(BiFunction<LiveState, Integer, List<A>> question) {
    List<Supplier<List<A>>> questions = new ArrayList<>();
    for (ClusterAccess view : access.views()) {
      view.nodeIndexes().forEach(node -> questions.add(() -> question.apply(of(view), node)));
    }
    return Parallel.map(questions, Supplier::get).stream().flatMap(List::stream).toList();
  }

  public LiveState of(ClusterAccess view) {
    return new LiveState(view, installed);
  }

  private List<Versions.Entry> versions(int node) {
    try {
      return ask(node, Subject::versions).stream()
          .flatMap(answer -> entries(answer.node(), answer.value()))
          .toList();
    } catch (ConnectionLost | Refusal away) {
      return List.of();
    }
  }

  public Offer newer(Upgrade.Part part) {
    Question<Upgrade> newer =
        new Question<>() {
          @Override
          public <S> Upgrade ask(Subject<S> subject, Inspection<S> inspection) {
            return subject.newer(inspection, part);
          }
        };
    List<Answer<Upgrade>> answers = onEachNode((view, node) -> view.ask(node, newer));
    return new Offer(
        Versions.of(answers.stream().flatMap(it -> entries(it.node(), it.value().versions()))),
        answers.stream()
            .flatMap(
                it ->
                    it.value().warnings().stream()
                        .map(warning -> StoredProblems.at(it.node(), it.module(), warning)))
            .distinct()
            .toList());
  }

  /** Whether clients can use every model. Empty for a cluster that has no model. */
  public Optional<Boolean> serving() {
    try {
      return everyModel(ModelServer::serving).map(serves -> serves && entrances().answer());
    } catch (ConnectionLost | Refusal away) {
      return Optional.of(false);
    }
  }

  public Entrances entrances() {
    return new Entrances(access, subjects());
  }

  /** Whether every model does real work. Empty for a cluster that has no model. */
  public Optional<Boolean> working() {
    return everyModel(ModelServer::working);
  }

  /** Whether any of the servers under {@code models} does real work. */
  public boolean someModelWorks() {
    return access.cluster().scopes().stream()
        .anyMatch(server -> of(access.in(server)).working().orElse(false));
  }

  public boolean starting() {
    return access.servers().stream()
        .anyMatch(server -> of(server).anyServer(ModelServer::starting).orElse(false));
  }

  /** Whether any server answers directly. Throws if a server's head cannot be reached. */
  public boolean servingOrThrow() {
    return anyOrThrow(ModelServer::serving);
  }

  /** Whether any server does real work. Throws if a server's head cannot be reached. */
  public boolean workingOrThrow() {
    return anyOrThrow(ModelServer::working);
  }

  private boolean anyOrThrow(ServerTest test) {
    return access.servers().stream().anyMatch(server -> of(server).askHead(test).orElse(false));
  }

  /** Whether every model passes the test. One passing replica per model is enough. */
  private Optional<Boolean> everyModel(ServerTest test) {
    List<Scope> servers = access.cluster().scopes();
    if (servers.isEmpty()) {
      return anyServer(test);
    }
    Set<String> passing = ConcurrentHashMap.newKeySet();
    Parallel.each(
        servers,
        server -> {
          if (of(access.in(server)).anyServer(test).orElse(false)) {
            passing.add(server.model());
          }
        });
    return Optional.of(servers.stream().map(Scope::model).allMatch(passing::contains));
  }

  private Optional<Boolean> anyServer(ServerTest test) {
    try {
      return askHead(test);
    } catch (ConnectionLost | Refusal away) {
      return Optional.of(false);
    }
  }

  private Optional<Boolean> askHead(ServerTest test) {
    try {
      return ask(0, test).stream()
          .flatMap(answer -> answer.value().stream())
          .reduce(Boolean::logicalOr);
    } catch (RuntimeException unseen) {
      Throwable cause = StepErrors.unwrap(unseen);
      if (cause instanceof ConnectionLost || cause instanceof Refusal) {
        throw (RuntimeException) cause;
      }
      return Optional.of(false);
    }
  }

  /** Returns the subjects of the chosen modules that are installed and have one. */
  public Map<String, Subject<?>> subjects() {
    Map<String, Subject<?>> subjects = new TreeMap<>();
    installed.forEach((name, module) -> module.subject().ifPresent(it -> subjects.put(name, it)));
    subjects.keySet().retainAll(access.cluster().chosen());
    return subjects;
  }

  private <A> List<Answer<A>> ask(int node, Question<A> question) {
    StepContext context = new StepContext(access);
    context.connection(node);
    String name = access.cluster().nodeNames().get(node);
    return Parallel.map(
        List.copyOf(subjects().entrySet()),
        module ->
            new Answer<>(
                name,
                module.getKey(),
                ask(context, node, module.getKey(), module.getValue(), question)));
  }

  private static <S, A> A ask(
      StepContext context, int node, String module, Subject<S> subject, Question<A> question) {
    return question.ask(subject, context.inspection(module, subject.settings(), node, List.of()));
  }

  private static Stream<Versions.Entry> entries(String node, Map<String, String> versions) {
    return versions.entrySet().stream()
        .map(each -> new Versions.Entry(node, each.getKey(), each.getValue()));
  }
}
