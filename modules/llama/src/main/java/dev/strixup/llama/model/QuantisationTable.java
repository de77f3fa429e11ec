package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Hub;
import dev.strixup.serving.HubRefusal;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.NodeMemory;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.OptionalInt;

/**
 * Lists the quantisations in the repository that a cluster file names, and how many nodes each
 * needs.
 */
public record QuantisationTable(LlamaSettings settings, List<Node> nodes) {
  private static final Table EMPTY =
      Table.of(
          "models",
          "Quantisations",
          Table.text("model", "Model"),
          Table.text("weights", "Weights"),
          Table.text("fits", "Fits"));

  public Table table() {
    ServedModel served = new ServedModel(settings);
    return settings.isFile()
        ? row(EMPTY, settings.model(), served.require(nodes.get(0)), memories())
        : of(served.source(), "", "");
  }

  /**
   * Returns the table for another repository. If the name includes a quantisation, only that one is
   * listed.
   */
  public Table of(String model, String token) {
    ModelSource source = new ServedModel(settings).source().other(model.replaceFirst(":.*", ""));
    return of(source, model.replaceFirst("^[^:]*:?", ""), token);
  }

  private List<Long> memories() {
    return nodes.stream().map(node -> NodeMemory.of(node).available(true)).toList();
  }

  private Table of(ModelSource source, String only, String token) {
    Table table = EMPTY;
    Hub hub = new Hub(nodes.get(0), source, token);
    Model all;
    try {
      all = hub.listAll(source.revision());
    } catch (HubRefusal refusal) {
      boolean absent = refusal.kind() == HubRefusal.Kind.UNKNOWN_MODEL;
      return table.row(
          source.id(), "", "unknown: " + (absent ? "not on the hub" : refusal.problem().problem()));
    }
    List<Quantisation> offered = Quantisation.among(all.files());
    if (offered.isEmpty()) {
      return table.row(source.id(), "", "no: it has no GGUF file");
    }
    // The smallest file may be a draft model of any name, with a shape of its own.
    Quantisation largest = offered.get(offered.size() - 1);
    JsonObject header = header(hub, new Model(all.id(), all.commit(), largest.parts()));
    List<Long> memories = memories();
    for (Quantisation each : offered) {
      String name = each.nameAmong(offered);
      if (!only.isEmpty() && !only.equalsIgnoreCase(name)) {
        continue;
      }
      List<ModelFile> files = new GgufFormat(name, settings.projector()).choose(all.files());
      Model model = new Model(all.id(), all.commit(), files, header);
      table = row(table, source.id() + ":" + name, model, memories);
    }
    return table.rows().isEmpty()
        ? table.row(source.id() + ":" + only, "", "unknown: no such quantisation")
        : table;
  }

  /** Reads the header. If the hub refuses, the header is empty and only the weights are counted. */
  private static JsonObject header(Hub hub, Model model) {
    try {
      return new HeaderReader(model, model.files()).keysOn(hub);
    } catch (HubRefusal gated) {
      return new JsonObject();
    }
  }

  private Table row(Table table, String name, Model model, List<Long> memories) {
    MemoryDemand demand = MemoryDemand.of(model, settings);
    OptionalInt fewest = demand.fewestNodes(memories);
    if (fewest.isEmpty() && ModelFit.mayLeaveTableOnDisk(settings)) {
      fewest = MemoryDemand.of(model, settings, Allowance.TABLE_ON_DISK).fewestNodes(memories);
    }
    return table.row(
        name,
        Space.inWords(demand.weightBytes()),
        fewest.isPresent() ? "yes, on " + fewest.getAsInt() + " node(s)" : "no");
  }
}
