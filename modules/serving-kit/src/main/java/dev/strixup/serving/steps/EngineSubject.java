package dev.strixup.serving.steps;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.containers.UserService;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.WeightStorage;
import dev.strixup.serving.bench.ServerBenchmark;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.LiveServer;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.serving.service.Task;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What every engine tells the commands other than {@code apply}. */
public abstract class EngineSubject<S extends ServerSettings>
    implements Subject<S>, ModelServer<S> {
  private final Engine<S> engine;
  private final Gauges gauges;

  protected EngineSubject(Engine<S> engine, Gauges gauges) {
    this.engine = engine;
    this.gauges = gauges;
  }

  /** The engine's own ports, by what listens on each. */
  protected abstract Map<String, Integer> ownPorts();

  /** The words of the settings that may name files which {@code prune} must keep. */
  protected abstract List<String> paths(S settings);

  @Override
  public Class<S> settings() {
    return engine.settings();
  }

  @Override
  public Optional<ModelServer<S>> modelServer() {
    return Optional.of(this);
  }

  @Override
  public Map<String, Integer> ports(S settings) {
    Map<String, Integer> ports = new TreeMap<>(ownPorts());
    ports.put("the supervisor", engine.names().supervisorPort());
    return ports;
  }

  @Override
  public List<Table> status(Inspection<S> inspection) {
    return live().status(inspection.node());
  }

  @Override
  public Endpoint endpoint(Inspection<S> inspection) {
    S settings = inspection.settings();
    return live()
        .endpoint(
            inspection.head(), settings, settings.servedName().orElse(engine.modelName(settings)));
  }

  @Override
  public boolean serving(Inspection<S> inspection) {
    return live().serving(inspection.head());
  }

  @Override
  public boolean working(Inspection<S> inspection) {
    return live().working(inspection.head());
  }

  @Override
  public boolean starting(Inspection<S> inspection) {
    return engine
        .supervisor()
        .report(inspection.head())
        .filter(SupervisorReport::starting)
        .isPresent();
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<S> inspection) {
    return engine.supervisor().task(inspection.head()) == Task.CHAT
        ? Optional.of(new ServerBenchmark(engine.supervisor(), inspection, gauges))
        : Optional.empty();
  }

  @Override
  public Map<String, String> versions(Inspection<S> inspection) {
    return ModelPins.versions(inspection.node(), engine.source(inspection.settings()));
  }

  @Override
  public List<Log> logs(S settings, int lines, boolean follow) {
    UserService unit = engine.names().unit();
    return List.of(new Log(unit.subject(), Targets.ALL, unit.log(lines, follow)));
  }

  @Override
  public Optional<Storage> storage(Inspection<S> inspection) {
    S settings = inspection.settings();
    return Optional.of(
        new WeightStorage(
            inspection,
            engine.names(),
            engine.source(settings),
            () ->
                engine.holders(inspection).isEmpty()
                    ? Optional.empty()
                    : engine.inputs(inspection).readableModel(),
            paths(settings)));
  }

  private LiveServer live() {
    return new LiveServer(engine.supervisor(), gauges);
  }
}
