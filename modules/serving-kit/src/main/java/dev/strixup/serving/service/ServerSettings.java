package dev.strixup.serving.service;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.serving.ServerNames;
import java.util.Map;
import java.util.Optional;

/** The settings that every engine's section of the cluster file has. */
public interface ServerSettings {
  String model();

  /** Set if this is one of several models. */
  Optional<Scope> scope();

  ServerNames names();

  default Supervisor supervisor() {
    return new Supervisor(names());
  }

  /**
   * The address on which a server of strixup 0.1.0 listens. In later releases this setting, the
   * port and the API key belong to the gateway.
   */
  String listen();

  int port();

  Optional<Secret> apiKey();

  Map<String, Secret> secretEnv();

  Optional<String> servedName();

  int hangSeconds();
}
