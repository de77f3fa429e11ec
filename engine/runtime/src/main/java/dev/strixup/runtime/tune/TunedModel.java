package dev.strixup.runtime.tune;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Inspection;
import dev.strixup.api.Scope;
import dev.strixup.api.Subject;
import dev.strixup.api.Variant;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.Models;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.workflows.tune.Candidate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The model of a cluster that is being tuned. Its settings are named as in a {@link Candidate}.
 *
 * @param model its name if the cluster has several, or empty
 * @param engine the module that serves it
 */
public record TunedModel(Cluster cluster, String model, String engine) {
  public static TunedModel of(Cluster cluster, String model, Map<String, ModuleContents> modules) {
    return sections(cluster, model).keySet().stream()
        .filter(
            module ->
                Optional.ofNullable(modules.get(module))
                    .flatMap(ModuleContents::subject)
                    .flatMap(Subject::modelServer)
                    .isPresent())
        .findFirst()
        .map(engine -> new TunedModel(cluster, model, engine))
        .orElseThrow(
            () ->
                new CannotContinue(
                    "None of the modules of " + cluster.name() + " serves a model",
                    "",
                    "Choose one that does in the cluster file, and run strixup apply."));
  }

  /** Returns the replica that runs the candidates. Other replicas keep serving. */
  public Optional<Scope> server() {
    return cluster.scopes().stream().filter(server -> server.model().equals(model)).findFirst();
  }

  /** Returns the cluster as the tuned replica sees it. */
  public ClusterAccess view(ClusterAccess access) {
    ClusterAccess whole = access.to(access.manifest().with(cluster));
    return server().map(whole::in).orElse(whole);
  }

  /** Returns all settings in the model's sections. */
  public Map<String, Object> settings() {
    Map<String, Object> settings = new TreeMap<>();
    sections(cluster, model)
        .forEach(
            (module, section) ->
                copy(section)
                    .forEach(
                        (key, value) ->
                            settings.put(
                                (module.equals(engine) ? "" : module + ".") + Keys.of(key),
                                value)));
    return settings;
  }

  /** Returns the path of a setting in the cluster file. */
  public List<String> path(String setting) {
    Stream<String> entry = model.isEmpty() ? Stream.of() : Stream.of(Models.KEY, model);
    String named = setting.contains(".") ? setting : engine + "." + setting;
    return Stream.concat(entry, Stream.of(named.split("\\.", 2))).toList();
  }

  /** Returns a copy with these settings replaced. Its steps and placement are not planned again. */
  public TunedModel with(Map<String, Object> settings) {
    Map<String, Object> sections = cluster.sections();
    for (Map.Entry<String, Object> setting : settings.entrySet()) {
      sections = replaced(sections, path(setting.getKey()), setting.getValue());
    }
    return new TunedModel(cluster.having(sections), model, engine);
  }

  /**
   * Returns the candidates that each differ from the given one in one respect. They are not signed.
   */
  public List<Candidate> variants(LiveState live, Candidate from) {
    TunedModel base = with(from.settings());
    Map<String, Object> own = base.settings();
    Subject<?> subject = requireNonNull(live.of(view(live.access())).subjects().get(engine));
    return base.ask(subject, base.view(live.access())).stream()
        .filter(variant -> !own.entrySet().containsAll(variant.settings().entrySet()))
        .map(variant -> after(from, variant))
        .toList();
  }

  private <S> List<Variant> ask(Subject<S> subject, ClusterAccess view) {
    Inspection<S> head = new StepContext(view).inspection(engine, subject.settings(), 0, List.of());
    return subject.modelServer().orElseThrow().variants(head, settings());
  }

  private static Candidate after(Candidate from, Variant variant) {
    Map<String, Object> settings = new TreeMap<>(from.settings());
    settings.putAll(variant.settings());
    String label = (from.settings().isEmpty() ? "" : from.label() + ", ") + variant.label();
    return new Candidate(variant.order(), label, settings, "");
  }

  private static Map<String, Object> sections(Cluster cluster, String model) {
    return model.isEmpty() ? cluster.sections() : Models.of(cluster).sections(model);
  }

  private static Map<String, Object> replaced(Object map, List<String> path, Object value) {
    Map<String, Object> copy = copy(map);
    // Only the last key may be spelt in several ways.
    String key =
        copy.keySet().stream()
            .filter(typed -> path.size() == 1 && Keys.same(typed, path.get(0)))
            .findFirst()
            .orElse(path.get(0));
    copy.put(
        key,
        path.size() == 1
            ? value
            : replaced(copy.getOrDefault(key, Map.of()), path.subList(1, path.size()), value));
    return copy;
  }

  private static Map<String, Object> copy(Object section) {
    Map<String, Object> copy = new LinkedHashMap<>();
    ((Map<?, ?>) section).forEach((key, value) -> copy.put(key.toString(), value));
    return copy;
  }
}
