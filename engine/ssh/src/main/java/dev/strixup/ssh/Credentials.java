package dev.strixup.ssh;

import java.util.Optional;

/** What a login may need that is kept in no file of the user's. */
public interface Credentials {
  /** Keys without a passphrase, and sudo without a password: all that a boot leaves. */
  Credentials NONE = (kind, subject) -> Optional.empty();

  /** A kind of credential. Its subject is nothing, a key's path, or an {@link Endpoint}. */
  enum Kind {
    AGENT_SOCKET,
    PASSPHRASE,
    SUDO_PASSWORD
  }

  Optional<String> find(Kind kind, String subject);
}
