package dev.strixup.llama.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import java.util.List;
import java.util.Optional;

/** Describes llama.cpp to the steps that all serving engines share. */
public enum LlamaEngine implements Engine<LlamaSettings> {
  INSTANCE;

  @Override
  public Class<LlamaSettings> settings() {
    return LlamaSettings.class;
  }

  @Override
  public String module() {
    return "llama";
  }

  @Override
  public String title() {
    return "llama.cpp";
  }

  @Override
  public String modelFact() {
    return ServedModel.NODES;
  }

  @Override
  public ModelSource source(LlamaSettings settings) {
    return new ServedModel(settings).source();
  }

  @Override
  public Optional<ModelSource> draftSource(LlamaSettings settings) {
    return settings.usedDraft().map(any -> ServedModel.draft(settings).source());
  }

  @Override
  public boolean hasMtpHead(Model model) {
    return new ModelShape(model.config()).hasMtpHead();
  }

  @Override
  public String modelName(LlamaSettings settings) {
    return new ServedModel(settings).name();
  }

  @Override
  public Optional<Known> find(Node head, LlamaSettings settings, ModelSource source) {
    return new ServedModel(settings, source.isDraft()).known(head);
  }

  @Override
  public List<String> flags(LlamaSettings settings) {
    return settings.flags();
  }

  @Override
  public String writingOptions() {
    return Flags.WRITERS;
  }

  @Override
  public List<Node> members(Inspection<LlamaSettings> inspection) {
    return ServedModel.members(inspection);
  }

  /** Only the head holds the model: it sends each worker its layers as the server loads. */
  @Override
  public List<Node> holders(Inspection<LlamaSettings> inspection, ModelSource source) {
    return source.isFolder() ? List.of() : List.of(inspection.head());
  }
}
