package dev.strixup.ssh;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Distinguishes a node that refuses permanently from one that is starting, stopping or busy. */
public final class RefusalClock {
  /** sshd's longest penalty is ten minutes. */
  private static final Duration MAY_PASS_WITHIN = Duration.ofMinutes(11);

  private final Duration grace;
  private @Nullable Refusal standing;
  private Instant since = Instant.MIN;

  /** A refusal that does not usually clear by itself becomes final after {@code grace}. */
  public RefusalClock(Duration grace) {
    this.grace = grace;
  }

  /** Records a refusal. Returns the refusal to report if it is time to give up, or else empty. */
  public Optional<Refusal> refused(Refusal refusal, Instant now) {
    Refusal before = standing;
    if (before == null || (mayPass(before) && !mayPass(refusal))) {
      since = now;
    }
    // After failed logins, sshd drops connections immediately. That hides the original cause but
    // does not fix it.
    Refusal cause = before != null && refusal.kind() == Refusal.Kind.TURNED_AWAY ? before : refusal;
    standing = cause;
    return Optional.of(cause)
        .filter(it -> now.isAfter(since.plus(mayPass(it) ? MAY_PASS_WITHIN : grace)));
  }

  /** Forgets the refusal, because the login succeeded or the node is unreachable. */
  public void reset() {
    standing = null;
  }

  private static boolean mayPass(Refusal refusal) {
    return switch (refusal.kind()) {
      case SHELL_SILENT, STARTING, TURNED_AWAY -> true;
      default -> false;
    };
  }
}
