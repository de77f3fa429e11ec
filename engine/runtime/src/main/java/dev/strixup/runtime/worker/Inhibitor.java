package dev.strixup.runtime.worker;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.runtime.Json;
import java.util.ArrayList;
import java.util.List;

/** A program that has told logind not to let the node shut down. */
record Inhibitor(String who, String why, long uid, long pid) {
  /**
   * Uses busctl, because systemd-inhibit's table cannot be split into columns, and only recent
   * versions print JSON.
   */
  static final Command LIST =
      Command.of("busctl", "--json=short", "call", "org.freedesktop.login1")
          .with("/org/freedesktop/login1", "org.freedesktop.login1.Manager", "ListInhibitors")
          .asRoot();

  /**
   * Returns the blocking locks, or none if logind does not answer. Weak locks and delay locks do
   * not stop root.
   */
  static List<Inhibitor> parse(Output listed) {
    List<Inhibitor> blocking = new ArrayList<>();
    if (listed.ok()) {
      for (JsonNode lock : Json.read(listed.stdout(), JsonNode.class).path("data").path(0)) {
        if (lock.path(0).asText().contains("shutdown") && lock.path(3).asText().equals("block")) {
          blocking.add(
              new Inhibitor(
                  lock.path(1).asText(),
                  lock.path(2).asText(),
                  lock.path(4).asLong(),
                  lock.path(5).asLong()));
        }
      }
    }
    return blocking;
  }

  /**
   * A desktop may hold this lock whenever a user is logged in. It does not indicate running work.
   */
  boolean desktopSession() {
    return why.equals("user session inhibited");
  }

  Problem problem() {
    return new Problem(
        "\"%s\" (process %d) holds a lock against the node's shutdown".formatted(who, pid),
        "Its reason: %s\nIts user id: %d".formatted(why, uid),
        (desktopSession() ? "Log out of the node's desktop" : "Let it finish, or end it")
            + ", and try again. To see such locks, run on the node: systemd-inhibit --list");
  }
}
