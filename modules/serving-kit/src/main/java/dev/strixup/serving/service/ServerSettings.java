package dev.strixup.serving.service;

import java.util.Optional;

/** What every engine's section of the cluster file says. */
public interface ServerSettings {
  String model();

  Api api();

  Optional<String> servedName();

  int hangSeconds();
}
