package dev.strixup.runtime.fake;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import java.util.List;
import java.util.Optional;

/** The subject of a module that serves one model, and lists no others. */
public abstract class FakeEngine implements Subject<NoSettings>, ModelServer<NoSettings> {
  @Override
  public Class<NoSettings> settings() {
    return NoSettings.class;
  }

  @Override
  public Optional<ModelServer<NoSettings>> modelServer() {
    return Optional.of(this);
  }

  @Override
  public Endpoint endpoint(Inspection<NoSettings> inspection) {
    return new Endpoint("127.0.0.1", 8000, "org/model", false, List.of());
  }

  @Override
  public List<Table> catalog(Optional<NoSettings> settings, List<Node> nodes) {
    return List.of();
  }

  @Override
  public List<Table> fit(Inspection<NoSettings> inspection, String model) {
    return List.of();
  }
}
