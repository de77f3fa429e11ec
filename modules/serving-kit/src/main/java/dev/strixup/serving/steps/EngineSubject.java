package dev.strixup.serving.steps;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Benchmark;
import dev.strixup.api.Change;
import dev.strixup.api.Inspection;
import dev.strixup.api.StepFailure;
import dev.strixup.api.Storage;
import dev.strixup.api.Variant;
import dev.strixup.containers.UserService;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelAccess;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.WeightStorage;
import dev.strixup.serving.bench.ServerBenchmark;
import dev.strixup.serving.flags.Variants;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Supports the commands other than {@code apply} for an engine whose weights strixup manages. */
public abstract class EngineSubject<S extends ServerSettings> extends SupervisedSubject<S> {
  private final Engine<S> engine;
  private final Gauges gauges;

  protected EngineSubject(Engine<S> engine, Gauges gauges) {
    super(gauges);
    this.engine = engine;
    this.gauges = gauges;
  }

  /** The engine's own ports, by what listens on each. */
  protected abstract Map<String, Integer> ownPorts(S settings);

  /** The words of the settings that may name files which {@code prune} must keep. */
  protected abstract List<String> paths(S settings);

  /**
   * Returns the kind of speculation that the settings select, or {@code flags} if the flags select
   * it.
   */
  protected abstract String speculation(S settings, Model model);

  @Override
  public Class<S> settings() {
    return engine.settings();
  }

  @Override
  public Map<String, Integer> ports(S settings) {
    Map<String, Integer> ports = new TreeMap<>(ownPorts(settings));
    ports.put("the supervisor", settings.names().supervisorPort());
    return ports;
  }

  @Override
  public Endpoint endpoint(Inspection<S> inspection) {
    S settings = inspection.settings();
    return live(inspection)
        .endpoint(
            inspection.head(), settings, settings.servedName().orElse(engine.modelName(settings)));
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<S> inspection) {
    return inspection.settings().supervisor().task(inspection.head()) == Task.CHAT
        ? Optional.of(new ServerBenchmark(inspection.settings().supervisor(), inspection, gauges))
        : Optional.empty();
  }

  @Override
  public List<Variant> variants(Inspection<S> inspection, Map<String, Object> typed) {
    int used = condition(inspection).nodes();
    Model model = described(inspection);
    JsonObject stages =
        inspection
            .settings()
            .supervisor()
            .config(inspection.head())
            .getObject("stages", new JsonObject());
    Map<String, String> traits = new HashMap<>();
    traits.put("command", String.join(" ", Json.list(stages, "server", String.class)));
    traits.put("has-mtp-head", "" + engine.hasMtpHead(model));
    traits.put("speculates", speculation(inspection.settings(), model));
    traits.put("placed", "" + inspection.settings().scope().isPresent());
    traits.put("several-nodes", "" + (inspection.nodes().size() > 1));
    traits.put("spans-nodes", "" + (used > 1));
    traits.put("spare-nodes", "" + (used < inspection.nodes().size()));
    return Variants.of(getClass(), typed, traits);
  }

  @Override
  public Map<String, String> versions(Inspection<S> inspection) {
    Map<String, String> versions = new TreeMap<>();
    for (ModelSource source : engine.sources(inspection.settings())) {
      versions.putAll(ModelPins.versions(inspection.node(), source));
    }
    return versions;
  }

  @Override
  public Optional<Storage> storage(Inspection<S> inspection) {
    S settings = inspection.settings();
    return Optional.of(
        new WeightStorage(
            inspection,
            inspection.settings().names(),
            engine.sources(settings),
            source ->
                engine.holders(inspection, source).isEmpty()
                    ? Optional.empty()
                    : engine.inputs(inspection).readableModel(source),
            paths(settings)));
  }

  @Override
  public Optional<Change> restartInPlace(Inspection<S> inspection) {
    UserService unit = inspection.settings().names().unit();
    return Optional.of(Change.of("Restart " + unit.name(), unit.restart()).interrupting());
  }

  /**
   * Returns the model and its draft, for sizing. It contacts the hub unless the head already knows
   * them.
   */
  protected Model described(Inspection<S> inspection) {
    S settings = inspection.settings();
    return described(inspection, engine.source(settings))
        .withDraft(engine.draftSource(settings).map(draft -> described(inspection, draft)));
  }

  private Model described(Inspection<S> inspection, ModelSource source) {
    Optional<Model> known = engine.inputs(inspection).known(source).map(Engine.Known::model);
    if (known.isPresent()) {
      return known.get();
    }
    ModelAccess access = ModelAccess.of(inspection, source, known);
    if (!access.problems().isEmpty()) {
      throw new StepFailure(access.problems().get(0));
    }
    return access.model().orElseThrow();
  }
}
