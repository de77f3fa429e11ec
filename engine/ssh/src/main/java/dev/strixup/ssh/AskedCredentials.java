package dev.strixup.ssh;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Credentials that record each lookup by a connection, and its result. */
final class AskedCredentials implements Credentials {
  private record Question(Kind kind, String subject) {}

  private final Credentials source;
  private final Map<Question, Optional<String>> given = new ConcurrentHashMap<>();

  AskedCredentials(Credentials source) {
    this.source = source;
  }

  @Override
  public Optional<String> find(Kind kind, String subject) {
    Optional<String> answer = source.find(kind, subject);
    given.putIfAbsent(new Question(kind, subject), answer);
    return answer;
  }

  @Override
  public boolean loggedIn() {
    return source.loggedIn();
  }

  boolean sameFrom(Credentials other) {
    return given.entrySet().stream()
        .allMatch(
            each -> other.find(each.getKey().kind, each.getKey().subject).equals(each.getValue()));
  }
}
