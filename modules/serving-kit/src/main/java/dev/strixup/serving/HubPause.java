package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The back-off after a transient failure of the hub. An inspection keeps no state and a run polls
 * it often, so the head stores the time of the next request in its runtime folder.
 */
final class HubPause {
  private static final long FIRST_PAUSE = 2;
  private static final long LONGEST_PAUSE = 60;

  /** A note that expired this many seconds ago belongs to an earlier command, and is ignored. */
  private static final long STALE_AFTER = 120;

  private final Node head;
  private final String key;
  private final Optional<Long> began;
  private final JsonObject note;

  HubPause(Node head, ModelSource source) {
    this.head = head;
    // The token is part of the key, because the hub's rate limits are higher with one.
    key = Digest.ofInputs(List.of(source.page(), source.token().toString()));
    String output = head.probe(script("read")).stdout();
    began = clock(output);
    note =
        Json.object(output.substring(output.indexOf('\n') + 1))
            .filter(found -> began.orElse(Long.MAX_VALUE) < found.getLong("until") + STALE_AFTER)
            .orElseGet(JsonObject::new);
  }

  /** Returns the wait that an earlier inspection began, if it is not over. */
  Optional<Finding.Waiting> current() {
    Problem cause =
        new Problem(
            note.getString("problem", ""),
            note.getString("evidence", ""),
            note.getString("remedy", ""));
    return began
        .map(time -> note.getLong("until") - time)
        .filter(left -> left > 0)
        .map(left -> waiting(cause, left));
  }

  /** Begins the next wait. Returns empty if the hub has already been failing for too long. */
  Optional<Finding.Waiting> after(HubRefusal refusal) {
    // The request may have taken a minute, so the clock is read again.
    Optional<Long> now = clock(head.probe(script("read")).stdout());
    if (now.isEmpty()) {
      return Optional.empty();
    }
    long since = note.getLong("since", now.get());
    long waited = now.get() - since;
    long backOff = Math.max(FIRST_PAUSE, Math.min(LONGEST_PAUSE, waited));
    // The clock counts whole seconds, so an extra second keeps the next request from being early.
    long asked = refusal.retryAfter().map(wait -> wait.toSeconds() + 1).orElse(0L);
    long pause = Math.max(backOff, asked);
    if (waited + pause > refusal.patience().toSeconds()) {
      end();
      return Optional.empty();
    }
    Problem cause = refusal.problem();
    String text =
        JsonWriter.string(
            Map.of(
                "since", since,
                "until", now.get() + pause,
                "problem", cause.problem(),
                "evidence", cause.evidence(),
                "remedy", cause.remedy()));
    // Without the note, every poll would ask the hub, and the wait would never end.
    return head.probe(script("write").withInput(text)).ok()
        ? Optional.of(waiting(cause, pause))
        : Optional.empty();
  }

  void end() {
    if (!note.isEmpty()) {
      head.probe(script("write"));
    }
  }

  private static Finding.Waiting waiting(Problem cause, long seconds) {
    String reason = cause.evidence().lines().findFirst().orElse("");
    return Finding.waiting(
            "%s (%s). Trying again in %d s".formatted(cause.problem(), reason, seconds))
        .after(cause);
  }

  private static Optional<Long> clock(String output) {
    return output.lines().findFirst().filter(line -> line.matches("\\d{1,18}")).map(Long::valueOf);
  }

  private Command script(String verb) {
    return Command.script(HubPause.class, "hub-pause.sh", verb, key);
  }
}
