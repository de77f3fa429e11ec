package dev.strixup.serving.proof;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.containers.KnownErrors;
import dev.strixup.containers.UserService;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Waits until a server has answered the kind of request that its model is for. While it waits, it
 * distinguishes between a slow, a hung and a dead server.
 *
 * @param engine the engine's name, as shown to the user
 * @param members the nodes that serve, the head first
 * @param afresh whether to send a new request, even if the supervisor has already checked the
 *     model's answers
 * @param afterFailure looks for a deeper cause, such as damaged weights, when the model fails
 */
public record CompletionProof(
    Supervisor supervisor,
    String engine,
    List<Node> members,
    KnownErrors knownErrors,
    boolean afresh,
    UnaryOperator<Finding> afterFailure) {

  /** Other on-demand models may be ahead in the queue, and each may take many minutes to load. */
  private static final int SECONDS_FOR_A_TURN = 2 * 3600;

  /** Hands the head's report and the model's answer to {@code judge}, once there is one. */
  public Finding inspect(BiFunction<SupervisorReport, ModelAnswer, Finding> judge) {
    Optional<SupervisorReport> found = supervisor.report(members.get(0));
    if (found.isEmpty()) {
      return stalled(0, "Starting the supervisor");
    }
    SupervisorReport report = found.get();
    Function<ModelAnswer, Finding> verdict = answer -> judge.apply(report, answer);
    boolean serving = report.phase().equals("serving");
    boolean known = report.onDemand() ? report.failures() == 0 : serving && !afresh;
    if (known && report.proof().isPresent()) {
      return judged(report.proof().get(), verdict);
    }
    if (serving) {
      return complete(verdict);
    }
    // A restart ends the supervisor's back-off, so that resuming a parked run tries again at once.
    if (report.failures() > (report.phase().matches("backing-off|unloaded") ? 0 : 1)) {
      Change restart = Change.of("Start " + engine + " afresh", supervisor.unit().restart());
      return failed(Finding.drift(restart.interrupting()).because(report.failure().orElseThrow()));
    }
    String detail = report.text("detail");
    Finding finding =
        switch (report.phase()) {
          case "waiting" -> stalled(report.seconds(), "Waiting " + detail);
          case "checking" -> Finding.waiting("Before loading: " + detail);
          case "probing" -> Finding.waiting("The model has loaded; waiting for its first answer");
          case "loading" -> Finding.waiting("Loading: " + detail);
          case "unloaded", "unloading" ->
              report.seconds() < SECONDS_FOR_A_TURN
                  ? Finding.waiting("Waiting for the gateway to load it once")
                  : parked("The gateway has not loaded the model", "");
          default -> Finding.waiting("Restarting after " + detail);
        };
    // A server that keeps failing spends most of its time loading.
    return finding instanceof Finding.Waiting waiting && report.failures() > 0
        ? failed(waiting.after(report.failure().orElseThrow()))
        : finding;
  }

  private Finding complete(Function<ModelAnswer, Finding> judge) {
    Output answer = supervisor.complete(members.get(0));
    Optional<JsonObject> found = Json.object(answer.stdout());
    if (found.isEmpty()) {
      // The server is busy, or the supervisor is about to restart it.
      return Finding.waiting("Waiting for an answer: " + answer.stderr().strip());
    }
    return judged(found.get(), judge);
  }

  private Finding judged(JsonObject completion, Function<ModelAnswer, Finding> judge) {
    if (completion.has("refused")) {
      return failed(parked("The server fails a simple request", completion.getString("refused")));
    }
    if (completion.has("chatFailure")) {
      return failed(
          parked(
              "The server completes a prompt, but fails a chat",
              completion.getString("chatFailure")));
    }
    ModelAnswer given = new ModelAnswer(completion);
    Finding judged = judge.apply(given);
    return judged instanceof Finding.NeedsOperator && !given.makesSense() ? failed(judged) : judged;
  }

  private Finding failed(Finding finding) {
    return afterFailure.apply(finding);
  }

  private Finding stalled(long seconds, String progress) {
    UserService unit = supervisor.unit();
    long waited = seconds;
    for (Node node : members) {
      UserService.State state = unit.requireStarted(node);
      if (state.restarts() >= 5 && supervisor.report(node).isEmpty()) {
        return parked(
            "The service " + unit.name() + " does not run on " + node.name(),
            node.probe(unit.log(20, false)).text());
      }
      waited = Math.min(waited, state.age());
    }
    return waited < SupervisorReport.SECONDS_TO_GATHER
        ? Finding.waiting(progress)
        : apart("The ranks have not found each other in " + waited + " s");
  }

  private Finding apart(String problem) {
    String told =
        members.stream()
            .map(
                node ->
                    node.name()
                        + ": "
                        + supervisor
                            .report(node)
                            .map(report -> report.phase() + " " + report.text("detail"))
                            .orElse("no report"))
            .collect(Collectors.joining("\n"));
    return told.matches("(?s).*(timed out|No route to host|unreachable).*")
        ? Finding.needsOperator(
            problem,
            told,
            "The head's port %d is unreachable on the fabric. `strixup doctor` tests the link and the firewall."
                .formatted(supervisor.names().supervisorPort()))
        : parked(problem, told);
  }

  private Finding parked(String problem, String evidence) {
    return new Finding.NeedsOperator(
        List.of(
            knownErrors.explain(members.get(0), problem, evidence, "`strixup logs` shows more.")));
  }
}
