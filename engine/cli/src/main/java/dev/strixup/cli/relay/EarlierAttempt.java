package dev.strixup.cli.relay;

import java.util.Optional;

/**
 * How far the worker got with a command. The user's process uses this to avoid asking or applying
 * twice.
 *
 * @param agreedTo the digest of the plan to which the user said yes
 * @param bookmark present once a run has the plan; the command then only follows that run
 */
public record EarlierAttempt(
    boolean begun, Optional<String> agreedTo, Optional<Bookmark> bookmark) {
  public static final EarlierAttempt NONE =
      new EarlierAttempt(false, Optional.empty(), Optional.empty());
}
