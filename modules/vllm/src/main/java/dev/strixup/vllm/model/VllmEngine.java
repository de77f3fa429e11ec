package dev.strixup.vllm.model;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.FlagFiles;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;

/** Describes vLLM to the steps that all serving engines share. */
public enum VllmEngine implements Engine<VllmSettings> {
  INSTANCE;

  @Override
  public Class<VllmSettings> settings() {
    return VllmSettings.class;
  }

  @Override
  public String module() {
    return "vllm";
  }

  @Override
  public String title() {
    return "vLLM";
  }

  @Override
  public String modelFact() {
    return ServedModel.COMMIT;
  }

  @Override
  public ModelSource source(VllmSettings settings) {
    return ServedModel.source(settings);
  }

  @Override
  public Optional<ModelSource> draftSource(VllmSettings settings) {
    return ServedModel.draftSource(settings);
  }

  @Override
  public boolean hasMtpHead(Model model) {
    return ModelShape.mtpLayers(model.config()) > 0;
  }

  @Override
  public String modelName(VllmSettings settings) {
    return settings.model();
  }

  @Override
  public Optional<Known> find(Node head, VllmSettings settings, ModelSource source) {
    return ServedModel.known(head, settings, source).map(model -> new Known(model, true));
  }

  @Override
  public List<String> flags(VllmSettings settings) {
    return Arguments.of(settings).words();
  }

  @Override
  public String writingOptions() {
    return FlagFiles.WRITERS;
  }

  @Override
  public List<Node> members(Inspection<VllmSettings> inspection) {
    return RankLayout.of(inspection).members(inspection);
  }

  @Override
  public List<Node> holders(Inspection<VllmSettings> inspection, ModelSource source) {
    return members(inspection);
  }
}
