package dev.strixup.llama.model;

import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.serving.HubName;
import dev.strixup.serving.Shortlist;
import java.util.List;
import java.util.OptionalInt;

/** The GGUF models that {@code models} and {@code init} recommend. */
public final class LlamaGuide implements ModelGuide {
  @Override
  public List<Recommended> recommended(List<Node> nodes) {
    return new Shortlist(LlamaGuide.class).fitting(nodes, LlamaGuide::fewestNodes);
  }

  /** Claims a GGUF file, a repository with GGUF in its name, or a name with a quantisation. */
  @Override
  public boolean claims(String model) {
    return model.matches(HubName.isPath(model) ? "(?i).*\\.gguf" : "(?i).*gguf.*|.*/[^/]+:[^/]+");
  }

  @Override
  public List<String> nextSettings() {
    return Shortlist.NEXT_SETTINGS;
  }

  private static OptionalInt fewestNodes(String model, long weightBytes, List<Long> memories) {
    return new MemoryDemand(weightBytes, Shortlist.CONTEXT_BYTES, 0, 0, 0).fewestNodes(memories);
  }
}
