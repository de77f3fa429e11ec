package dev.strixup.ssh;

import java.util.Optional;

/** The credentials that a login may need and that are not stored in the user's files. */
public interface Credentials {
  /**
   * No credentials, as after the controller boots. Only keys without a passphrase and sudo without
   * a password work.
   */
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

  /** A kind of credential. Its subject is empty, a key's path, or an {@link Endpoint}. */
  enum Kind {
    AGENT_SOCKET,
    PASSPHRASE,
    SUDO_PASSWORD
  }

  Optional<String> find(Kind kind, String subject);

  /** Whether the user is logged in to the controller, which an SSH agent requires. */
  default boolean loggedIn() {
    return true;
  }
}
