package dev.strixup.serving.steps;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.service.Engine;
import dev.strixup.serving.service.ServerInputs;
import dev.strixup.serving.service.ServerSettings;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Transfers a model and then its draft to a node. A server has one transfer at a time on each node.
 */
public final class Transfers {
  private Transfers() {}

  /**
   * Returns the finding for the first of the model and its draft that the inspected node needs and
   * does not have yet.
   */
  public static <S extends ServerSettings> Finding inTurn(
      Engine<S> engine,
      Inspection<S> inspection,
      BiFunction<ModelSource, Model, Finding> transfer) {
    ServerInputs<S> inputs = engine.inputs(inspection);
    for (ModelSource source : engine.sources(inspection.settings())) {
      if (inspection.node().index() < engine.holders(inspection, source).size()
          && !inputs.hasChanged(source)) {
        Finding finding = transfer.apply(source, inputs.model(source));
        if (!(finding instanceof Finding.Satisfied)) {
          return source.isDraft() ? ofDraft(finding) : finding;
        }
      }
    }
    return Finding.satisfied();
  }

  /**
   * Marks the draft's change summaries. The model and its draft may share a repository, and a run
   * treats a repeated summary as a failed change.
   */
  private static Finding ofDraft(Finding finding) {
    if (!(finding instanceof Finding.Drift drift)) {
      return finding;
    }
    List<Change> changes =
        drift.changes().stream()
            .map(it -> new Change(it.summary() + " (the draft)", it.diff(), it.kind(), it.action()))
            .toList();
    return new Finding.Drift(changes, drift.cause(), drift.facts(), drift.warnings());
  }
}
