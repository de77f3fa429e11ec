package dev.strixup.runtime.worker;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.Scope;
import dev.strixup.runtime.bench.ServedModel;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.runtime.tune.CandidatePlanner;
import dev.strixup.runtime.tune.LastSearch;
import dev.strixup.runtime.tune.TunedModel;
import dev.strixup.workflows.Plan;
import dev.strixup.workflows.bench.BenchPlan;
import dev.strixup.workflows.bench.Workload;
import dev.strixup.workflows.trial.SearchCalls;
import dev.strixup.workflows.trial.TrialSpec;
import dev.strixup.workflows.tune.Candidate;
import dev.strixup.workflows.tune.Ranking;
import dev.strixup.workflows.tune.SearchSpec;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The activities of a search. A candidate is tried only if the spec lists it or it is signed. */
record SearchActivities(RunActivities run) implements SearchCalls {
  private interface Question<T> {
    Optional<T> ask(LiveState live, TunedModel model);
  }

  @Override
  public List<Candidate> variants(TrialSpec spec, Candidate from) {
    return ask(spec, from, (live, model) -> Optional.of(model.variants(live, from))).stream()
        .map(next -> next.sealed(run.signatures().candidate(spec, next)))
        .toList();
  }

  @Override
  public Plan candidatePlan(TrialSpec spec, Candidate candidate, int round) {
    ActivityInfo info = Activity.getExecutionContext().getInfo();
    Manifest manifest =
        ask(
            spec,
            candidate,
            (live, model) ->
                Optional.of(
                    new CandidatePlanner(live.access(), live.installed(), model.model())
                        .manifest(candidate, round)));
    return run.plan(manifest, info.getWorkflowId(), info.getWorkflowRunId());
  }

  @Override
  public @Nullable BenchPlan candidateBenchPlan(
      TrialSpec spec, Candidate candidate, int set, boolean patiently) {
    Workload workload = requireNonNull(spec.search()).workload().withSet(set);
    Optional<BenchPlan> plan =
        ask(
            spec,
            candidate,
            (live, own) -> {
              TunedModel model = own.with(candidate.settings());
              ClusterAccess server = model.view(live.access());
              model.server().filter(Scope::onDemand).ifPresent(live.entrances()::wake);
              Optional<BenchPlan> found =
                  ServedModel.of(server, live.of(server).subjects())
                      .map(it -> it.plan(Manifest.of(model.cluster()), true, List.of(), 1));
              return Optional.of(found).filter(any -> found.isPresent() || !patiently);
            });
    return plan.map(it -> it.with(workload))
        .map(it -> it.sealed(run.signatures().bench(it)))
        .orElse(null);
  }

  /** Keeps the ranking for {@code tune --accept}, which writes its winner into the user's file. */
  void keep(TrialSpec spec, Ranking ranking) {
    Cluster cluster = run.verified(spec, TrialSpec.Stage.NEXT).cluster();
    String model = requireNonNull(spec.search()).model();
    CallVerifier.require(model.equals(ranking.model()), "the ranking");
    ranking.results().forEach(result -> verify(spec, result.candidate()));
    Map<String, Object> settings =
        run.bundles().withAll(modules -> TunedModel.of(cluster, model, modules).settings());
    new LastSearch(System.currentTimeMillis(), settings, ranking).write(run.home(), cluster.name());
  }

  private <T> T ask(TrialSpec spec, Candidate candidate, Question<T> question) {
    Manifest manifest = run.verified(spec, TrialSpec.Stage.NEXT);
    verify(spec, candidate);
    String model = requireNonNull(spec.search()).model();
    return run.head()
        .patiently(
            manifest,
            "of a module",
            (access, heartbeat) ->
                run.bundles()
                    .withAll(
                        modules ->
                            question.ask(
                                new LiveState(access, modules),
                                TunedModel.of(access.cluster(), model, modules))));
  }

  private void verify(TrialSpec spec, Candidate candidate) {
    SearchSpec search = spec.search();
    CallVerifier.require(
        search != null
            && (candidate.equals(Candidate.FILE)
                || search.candidates().contains(candidate)
                || Signatures.same(
                    run.signatures().candidate(spec, candidate), String.valueOf(candidate.seal()))),
        "the candidate");
  }
}
