package dev.strixup.serving.service;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.serving.ServerNames;
import java.util.Map;
import java.util.Optional;

/** What every engine's section of the cluster file says. */
public interface ServerSettings {
  String model();

  /** Set if this is one of several models. */
  Optional<Scope> scope();

  ServerNames names();

  default Supervisor supervisor() {
    return new Supervisor(names());
  }

  /** Where a server of strixup 0.1.0 listens. Today these are the gateway's settings. */
  String listen();

  int port();

  Optional<Secret> apiKey();

  Map<String, Secret> secretEnv();

  Optional<String> servedName();

  int hangSeconds();
}
