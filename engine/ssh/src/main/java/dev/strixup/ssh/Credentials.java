package dev.strixup.ssh;

import java.util.Optional;

/** What a login may need that is kept in no file of the user's. */
public interface Credentials {
  /** Keys without a passphrase, and sudo without a password: all that a boot leaves. */
  Credentials NONE =
      new Credentials() {
        @Override
        public Optional<String> find(Kind kind, String subject) {
          return Optional.empty();
        }

        @Override
        public boolean loggedIn() {
          return false;
        }
      };

  /** A kind of credential. Its subject is nothing, a key's path, or an {@link Endpoint}. */
  enum Kind {
    AGENT_SOCKET,
    PASSPHRASE,
    SUDO_PASSWORD
  }

  Optional<String> find(Kind kind, String subject);

  /** Whether the user is logged in to the controller, without which there is no agent. */
  default boolean loggedIn() {
    return true;
  }
}
