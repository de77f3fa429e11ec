package dev.strixup.serving.steps;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.serving.CacheSpace;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelAccess;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.Notice;
import dev.strixup.serving.service.RunningServer;
import dev.strixup.serving.service.ServerInputs;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Listeners;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks everything that can be checked before the first change: the secrets, access to the model,
 * its size, the files that flags name, and the ports. It does not contact the hub if the head has
 * the weights.
 */
public abstract class PreflightStep<S extends ServerSettings> implements Step<S> {
  public static final String FILES_CHECK = "flag-files";

  private static final String PORT_CHECK = "port";

  private final Engine<S> engine;

  protected PreflightStep(Engine<S> engine) {
    this.engine = engine;
  }

  /** The checks that {@link #check} may fail. */
  protected abstract List<String> checks();

  /** The engine's own ports on the head or on a worker. No setting changes them. */
  protected abstract List<Integer> ports(S settings, Node node);

  /** Sizes the model. {@code known} is the same model if the head had a description already. */
  protected abstract void check(
      Inspection<S> inspection, Model model, Optional<Model> known, Checklist checks);

  /**
   * Whether a model that the hub's own client left in the cache can be assumed to be the requested
   * one.
   */
  protected boolean trustsCache(ModelSource source) {
    return true;
  }

  @Override
  public StepSpec<S> spec() {
    return engine
        .step("preflight")
        .preflight()
        .on(Targets.HEAD)
        .needs(Container.CACHE)
        .uses(CacheSpace.IMAGE_STORE, CacheSpace.IMAGE_BYTES, Notice.WANTED_IMAGE)
        .gives(notice())
        .checks(checks().toArray(String[]::new))
        .checks(PORT_CHECK, FILES_CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<S> inspection) {
    Checklist checks = new Checklist(inspection);
    ServerInputs<S> inputs = engine.inputs(inspection);
    Optional<Finding> refusal =
        inputs.refusalToStart().flatMap(found -> unlessAnswering(inspection, found));
    if (refusal.isPresent()) {
      return refusal.get();
    }
    if (!inspection.repairing()) {
      checkSecrets(inputs, checks);
    }
    try {
      Optional<Finding.Waiting> waiting = checkModel(inspection, inputs, checks);
      if (waiting.isPresent()) {
        return waiting.get();
      }
    } catch (StepFailure failure) {
      checks.fail(failure.problem());
    }
    inputs.lostFiles().forEach(path -> checks.fail(FILES_CHECK, lost(path)));
    checkPorts(inspection, checks);
    return checks.finding();
  }

  /**
   * Returns the refusal unless the model answers. The supervisor would load the changed files after
   * a reboot, or after the start of a service that it waits for. A repair therefore continues only
   * if the model answers, in which case it does not stop the server. The test is a real request,
   * because the API stays up when the GPU hangs.
   */
  private Optional<Finding> unlessAnswering(Inspection<S> inspection, Finding refusal) {
    Node head = inspection.head();
    Supervisor supervisor = inspection.settings().supervisor();
    if (supervisor.report(head).filter(report -> report.phase().equals("serving")).isEmpty()) {
      return Optional.of(refusal);
    }
    Optional<JsonObject> answer = Json.object(supervisor.complete(head).stdout());
    if (answer.isEmpty()) {
      // A busy server will answer, and the supervisor will stop one that hangs.
      return Optional.of(Finding.waiting("Waiting for an answer"));
    }
    return answer.filter(found -> found.has("refused")).map(found -> refusal);
  }

  /**
   * Skipped if a server is running, because it already holds its ports. The gateway checks the
   * API's port.
   */
  private void checkPorts(Inspection<S> inspection, Checklist checks) {
    if (RunningServer.on(inspection.head(), inspection.settings().names()).isPresent()) {
      return;
    }
    for (Node node : inspection.nodes()) {
      for (int port : ports(inspection.settings(), node)) {
        Listeners.inTheWay(node, Listeners.EVERY_ADDRESS, port, ", or move it to another port")
            .ifPresent(problem -> checks.fail(PORT_CHECK, problem));
      }
    }
  }

  private void checkSecrets(ServerInputs<S> inputs, Checklist checks) {
    try {
      inputs.secrets().reveal();
    } catch (StepFailure failure) {
      checks.fail(failure.problem());
    }
  }

  private Optional<Finding.Waiting> checkModel(
      Inspection<S> inspection, ServerInputs<S> inputs, Checklist checks) {
    S settings = inspection.settings();
    ModelSource source = engine.source(settings);
    List<ModelSource> sources = engine.sources(settings);
    Map<ModelSource, Model> known = new HashMap<>();
    for (ModelSource each : sources) {
      inputs
          .known(each)
          .map(Engine.Known::model)
          .or(() -> trustsCache(each) ? ModelAccess.cached(inspection, each) : Optional.empty())
          .ifPresent(model -> known.put(each, model));
    }
    ModelSurvey survey =
        ModelSurvey.of(inspection, sources, each -> Optional.ofNullable(known.get(each)));
    if (survey.waiting().isPresent()) {
      return survey.waiting();
    }
    if (!survey.lacksClient()) {
      survey.problems().forEach(checks::fail);
    }
    if (survey.model().isPresent()) {
      Model model = survey.model().get();
      Notice.of(inspection, source, model, engine.modelName(settings))
          .ifPresent(text -> checks.fact(notice(), text));
      check(inspection, model, Optional.ofNullable(known.get(source)), checks);
    }
    return Optional.empty();
  }

  private Problem lost(String path) {
    return new Problem(
        engine.id("flags") + " names a file that the server cannot open",
        path + " was on the head when the flags were applied, and is gone",
        "Restore it so that the SSH user can read it, or correct the flag.");
  }

  private String notice() {
    return engine.module() + StepSpec.NOTICE;
  }
}
