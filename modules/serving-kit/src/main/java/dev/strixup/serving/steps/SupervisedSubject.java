package dev.strixup.serving.steps;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Sizing;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.containers.UserService;
import dev.strixup.serving.NodeMemory;
import dev.strixup.serving.live.Gauges;
import dev.strixup.serving.live.LiveServer;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.SupervisorReport;
import java.util.List;
import java.util.Optional;

/** Supports the commands other than {@code apply} for any server that runs under a supervisor. */
public abstract class SupervisedSubject<S extends ServerSettings>
    implements Subject<S>, ModelServer<S>, Sizing<S> {
  private final Gauges gauges;

  protected SupervisedSubject(Gauges gauges) {
    this.gauges = gauges;
  }

  @Override
  public Optional<ModelServer<S>> modelServer() {
    return Optional.of(this);
  }

  @Override
  public List<Table> status(Inspection<S> inspection) {
    return live(inspection).status(inspection.node());
  }

  @Override
  public boolean serving(Inspection<S> inspection) {
    return live(inspection).serving(inspection.head());
  }

  @Override
  public boolean working(Inspection<S> inspection) {
    return live(inspection).working(inspection.head());
  }

  @Override
  public boolean starting(Inspection<S> inspection) {
    return inspection
        .settings()
        .supervisor()
        .report(inspection.head())
        .filter(SupervisorReport::starting)
        .isPresent();
  }

  @Override
  public Condition condition(Inspection<S> inspection) {
    return live(inspection).condition(inspection.head());
  }

  @Override
  public List<Log> logs(S settings, int lines, boolean follow) {
    UserService unit = settings.names().unit();
    return List.of(new Log(settings.names().engine(), Targets.ALL, unit.log(lines, follow)));
  }

  @Override
  public Optional<Sizing<S>> sizing() {
    return Optional.of(this);
  }

  @Override
  public long memory(Node node) {
    return NodeMemory.of(node).installed();
  }

  protected LiveServer live(Inspection<S> inspection) {
    return new LiveServer(inspection.settings().supervisor(), gauges);
  }
}
