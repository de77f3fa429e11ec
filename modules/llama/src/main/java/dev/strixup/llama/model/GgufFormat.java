package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.Hub;
import dev.strixup.serving.HubRefusal;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelFormat;
import dev.strixup.serving.ModelSource;
import dev.strixup.toolkit.Space;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files that llama.cpp reads: those of one quantisation, and optionally an image projector.
 *
 * @param quantisation as the user wrote it; may be empty
 * @param projector a file name, auto or none
 * @param isDraft whether files that are marked as drafts may be selected too
 */
record GgufFormat(String quantisation, String projector, boolean isDraft) implements ModelFormat {
  private static final List<String> BEST_PROJECTORS =
      List.of("(?i).*[-._]f16.*", "(?i).*bf16.*", ".*");

  GgufFormat(String quantisation, String projector) {
    this(quantisation, projector, false);
  }

  @Override
  public List<ModelFile> choose(List<ModelFile> all) {
    List<Quantisation> meant = Quantisation.called(quantisation, candidates(all));
    return meant.size() == 1
        ? Stream.concat(meant.get(0).parts().stream(), projectorAmong(all).stream()).toList()
        : List.of();
  }

  @Override
  public boolean isWeights(ModelFile file) {
    return true;
  }

  @Override
  public boolean isWhole(List<ModelFile> chosen) {
    List<Quantisation> found = candidates(chosen);
    return found.size() == 1 && found.get(0).isWhole() && !lacksProjector(chosen);
  }

  @Override
  public void requireModel(ModelSource source, List<ModelFile> all) {
    List<Quantisation> offered = candidates(all);
    if (offered.isEmpty()) {
      throw failure(
          source.id() + " has no GGUF file",
          source.page(),
          "Choose a repository of GGUF files; most have -GGUF in their names. For this one, rename"
              + " the section from \"llama:\" to \"vllm:\".");
    }
    List<Quantisation> meant = Quantisation.called(quantisation, offered);
    if (meant.size() != 1) {
      List<Quantisation> choices = meant.isEmpty() ? offered : meant;
      String problem =
          meant.isEmpty()
              ? "%s has no quantisation called %s".formatted(source.id(), quantisation)
              : "%s has %d quantisations that match %s"
                  .formatted(source.id(), meant.size(), source.setting());
      throw failure(
          problem,
          choices.stream()
              .map(each -> each.nameAmong(offered) + " (" + Space.inWords(each.bytes()) + ")")
              .collect(Collectors.joining(", ")),
          "`strixup models` shows which fit. Name one, as in:\n%s: %s:%s"
              .formatted(
                  source.key(),
                  source.id(),
                  choices.get((choices.size() - 1) / 2).nameAmong(offered)));
    }
    requireWhole(source.id(), meant.get(0), all);
  }

  @Override
  public JsonObject describe(Hub hub, Model model) throws HubRefusal {
    return new HeaderReader(model, parts(model)).on(hub);
  }

  @Override
  public JsonObject describe(Node node, String folder, Model model) {
    return new HeaderReader(model, parts(model)).in(node, folder);
  }

  @Override
  public List<String> variant() {
    return List.of(quantisation, isDraft ? "draft" : projector);
  }

  void requireWhole(String place, Quantisation chosen, List<ModelFile> all) {
    if (!chosen.isWhole()) {
      throw failure(
          "%s has %d of the %d parts of %s"
              .formatted(place, chosen.parts().size(), chosen.announced(), chosen.path()),
          names(chosen.parts().stream()),
          "Put all parts in the same folder, or choose another quantisation.");
    }
    if (lacksProjector(all)) {
      throw failure(
          place + " has no projector called " + projector,
          names(all.stream().filter(Quantisation::isProjector)),
          "Correct llama.projector, or leave it out.");
    }
  }

  /**
   * Returns the model's files without its projector. llama.cpp is given the first file, which holds
   * the metadata keys.
   */
  List<ModelFile> parts(Model model) {
    Optional<ModelFile> eyes = projectorAmong(model.files());
    return model.files().stream().filter(file -> !eyes.equals(Optional.of(file))).toList();
  }

  Optional<ModelFile> projectorAmong(List<ModelFile> files) {
    if (projector.equals("none")) {
      return Optional.empty();
    }
    if (!projector.equals("auto")) {
      return files.stream().filter(file -> file.name().equals(projector)).findFirst();
    }
    return BEST_PROJECTORS.stream()
        .flatMap(
            best ->
                files.stream()
                    .filter(file -> Quantisation.isProjector(file) && file.name().matches(best))
                    .sorted(Comparator.comparing(ModelFile::name)))
        .findFirst();
  }

  private List<Quantisation> candidates(List<ModelFile> files) {
    List<ModelFile> others = files.stream().filter(file -> !file.name().equals(projector)).toList();
    List<Quantisation> models = Quantisation.among(others);
    return isDraft && Quantisation.called(quantisation, models).isEmpty()
        ? Quantisation.withDrafts(others)
        : models;
  }

  private boolean lacksProjector(List<ModelFile> files) {
    return !projector.matches("auto|none") && projectorAmong(files).isEmpty();
  }

  private static String names(Stream<ModelFile> files) {
    return files.map(ModelFile::name).collect(Collectors.joining("\n"));
  }

  private static StepFailure failure(String problem, String evidence, String remedy) {
    return new StepFailure(new Problem(problem, evidence, remedy));
  }
}
