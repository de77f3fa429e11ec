package dev.strixup.serving.steps;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelAccess;
import dev.strixup.serving.ModelSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What is known about a server's model and its draft.
 *
 * @param accesses the result for the model, followed by the one for its draft
 */
record ModelSurvey(List<ModelAccess> accesses) {
  static ModelSurvey of(
      Inspection<?> inspection,
      List<ModelSource> sources,
      Function<ModelSource, Optional<Model>> known) {
    List<ModelAccess> accesses = new ArrayList<>();
    sources.forEach(
        source -> accesses.add(ModelAccess.of(inspection, source, known.apply(source))));
    return new ModelSurvey(accesses);
  }

  /** Returns the model with its draft, or empty if either cannot be described. */
  Optional<Model> model() {
    List<Model> found = accesses.stream().flatMap(access -> access.model().stream()).toList();
    return found.size() < accesses.size()
        ? Optional.empty()
        : Optional.of(found.get(0).withDraft(found.stream().skip(1).findFirst()));
  }

  List<Problem> problems() {
    return accesses.stream().flatMap(access -> access.problems().stream()).distinct().toList();
  }

  boolean lacksClient() {
    return accesses.stream().anyMatch(ModelAccess::lacksClient);
  }

  Optional<Finding.Waiting> waiting() {
    return accesses.stream().flatMap(access -> access.waiting().stream()).findFirst();
  }
}
