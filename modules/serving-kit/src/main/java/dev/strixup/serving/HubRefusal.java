package dev.strixup.serving;

import dev.strixup.api.Problem;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Web;
import java.time.Duration;
import java.util.Optional;

/** A request to the hub failed or was refused. */
public final class HubRefusal extends Exception {
  private static final int MOST_EVIDENCE = 300;
  private static final Duration PATIENCE = Duration.ofMinutes(15);

  /** Shorter, because no answer at all more often means a wrong address or a missing proxy. */
  private static final Duration PATIENCE_WITHOUT_ANSWER = Duration.ofMinutes(2);

  /** The reason for the failure. */
  public enum Kind {
    /** The head has no HTTP client, because its packages are not installed yet. */
    NO_CLIENT,
    OUT_OF_REACH,
    UNKNOWN_MODEL,
    GATED
  }

  private final Kind kind;
  private final Problem problem;
  private final Web.Answer answer;

  private HubRefusal(Kind kind, String problem, Web.Answer answer, String remedy) {
    super(problem);
    this.kind = kind;
    this.answer = answer;
    this.problem = new Problem(problem, evidence(answer), remedy);
  }

  public Kind kind() {
    return kind;
  }

  public Problem problem() {
    return problem;
  }

  /** How long to keep retrying; zero if the failure is not transient. */
  Duration patience() {
    if (!answer.isTransient()) {
      return Duration.ZERO;
    }
    return answer.status() == Web.NO_ANSWER ? PATIENCE_WITHOUT_ANSWER : PATIENCE;
  }

  Optional<Duration> retryAfter() {
    return answer.retryAfter();
  }

  static HubRefusal ofModel(ModelSource source, String revision, Web.Answer answer) {
    int status = answer.status();
    // The hub does not tell an anonymous client whether a private model exists.
    if (status == 401 || status == 404) {
      return new HubRefusal(
          Kind.UNKNOWN_MODEL,
          "The hub shows no model " + source.id() + " at the revision " + revision,
          answer,
          ("Check %2$s and %1$s.%3$s. A private model needs a valid %1$s.hf-token, and a"
                  + " folder an absolute path.")
              .formatted(
                  source.section(),
                  source.setting(),
                  source.isDraft() ? "draft-revision" : "revision"));
    }
    if (status == 429) {
      return new HubRefusal(
          Kind.OUT_OF_REACH,
          "The hub at " + source.hub() + " limits the head's requests",
          answer,
          "Try again later. The limit is higher with a token: set %s.hf-token."
              .formatted(source.section()));
    }
    return new HubRefusal(
        status == Web.NO_CLIENT ? Kind.NO_CLIENT : Kind.OUT_OF_REACH,
        status == 200
            ? "The server at " + source.hub() + " does not list the files of " + source.id()
            : "The head gets no answer from the hub at " + source.hub(),
        answer,
        Causes.remedy(evidence(answer)));
  }

  static HubRefusal ofFile(
      ModelSource source, String commit, Web.Answer answer, boolean tokenSent) {
    if (answer.isFromOtherHostThan(source.hub())) {
      return new HubRefusal(
          Kind.OUT_OF_REACH,
          "The hub redirects the head to %s for the files of %s, and that host %s"
              .formatted(
                  answer.host(),
                  source.id(),
                  answer.status() == Web.NO_ANSWER ? "does not answer" : "does not send them"),
          answer,
          otherHostRemedy(source, answer.host()));
    }
    if (answer.status() == 401) {
      String unsent = source.token().isEmpty() ? "no token is given" : "the token cannot be read";
      return new HubRefusal(
          Kind.GATED,
          source.id()
              + " is gated, and "
              + (tokenSent ? "the hub does not accept the token" : unsent),
          answer,
          ("Accept its licence at %s, make a read token, and name it in the cluster file:"
                  + " %s.hf-token: {file: PATH}.")
              .formatted(source.page(), source.section()));
    }
    if (answer.status() == 403 && tokenSent) {
      return new HubRefusal(
          Kind.GATED,
          source.id() + " is gated, and its licence is not accepted for the token's account",
          answer,
          ("Accept it at %s and wait for any review. A fine-grained token must be allowed to read"
                  + " gated repositories.")
              .formatted(source.page()));
    }
    return ofModel(source, commit, answer);
  }

  /**
   * The hub serves large files from other hosts, which do not receive the token or check the
   * licence.
   */
  static String otherHostRemedy(ModelSource source, String host) {
    return ("If a proxy or a firewall limits what the head may reach, allow %s as well as the hub."
            + " If that host is itself a hub, set %s.hub to it, so that it gets the token."
            + " Otherwise try again later.")
        .formatted(host, source.section());
  }

  private static String evidence(Web.Answer answer) {
    String body = answer.body().strip();
    return answer.status() <= Web.NO_ANSWER
        ? body
        : "HTTP %d%s%s"
            .formatted(
                answer.status(),
                answer.host().isEmpty() ? "" : " from " + answer.host(),
                body.isEmpty()
                    ? ""
                    : ": " + body.substring(0, Math.min(MOST_EVIDENCE, body.length())));
  }
}
