package dev.strixup.network.link;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.network.InParallel;
import dev.strixup.network.NetworkFacts;
import dev.strixup.network.NetworkSettings;
import dev.strixup.network.StateFiles;
import dev.strixup.network.port.FabricEnd;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.osgi.service.component.annotations.Component;

/**
 * Ensures that the link between every pair of nodes was measured since their last boots, and is
 * fast enough.
 */
@Component(service = Step.class)
public final class ProveLinks implements Step<NetworkSettings> {
  private static final String RESULTS = StateFiles.LINK_PROOF;

  /** The guide's link reaches 80% of its PCIe slot, at 5 µs. */
  private static final double USUAL_SHARE = 0.6;

  private static final double USUAL_MICROS = 10;

  @Override
  public StepSpec<NetworkSettings> spec() {
    return StepSpec.of("network.link", NetworkSettings.class)
        .on(Targets.HEAD)
        .after("network.peers", "network.tcp")
        .needs(NetworkFacts.END, NetworkFacts.ADDRESS, NetworkFacts.MTU, NetworkFacts.LINK_STATE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<NetworkSettings> inspection) {
    List<Node> nodes = inspection.nodes();
    List<LinkState> states =
        nodes.stream()
            .map(node -> inspection.fact(node, NetworkFacts.LINK_STATE))
            .map(LinkState::fromFact)
            .toList();
    if (nodes.size() == 1) {
      return Finding.satisfied();
    }
    String heading =
        "links " + Digest.ofInputs(states.stream().map(LinkState::stamp).toList()) + "\n";
    Change measure =
        Change.of("Measure the links", shell -> measure(inspection, shell, heading)).asProof();
    List<LinkResult> saved =
        NodeFiles.ROOT
            .read(inspection.node(), RESULTS)
            .filter(text -> text.startsWith(heading))
            .map(LinkResult::parse)
            .orElse(List.of());
    List<RoundRobin.Pair> pairs =
        RoundRobin.of(nodes.size()).stream().flatMap(List::stream).toList();
    if (!saved.stream()
        .filter(each -> each.used().gigabits() > 0)
        .map(LinkResult::pair)
        .toList()
        .equals(pairs)) {
      return Finding.drift(measure);
    }

    LinkReport report = new LinkReport(nodes.stream().map(Node::name).toList(), saved);
    NetworkSettings settings = inspection.settings();
    Optional<Problem> missed =
        settings
            .minGigabits()
            .flatMap(floor -> report.slowerThan(pair -> floor))
            .or(
                () ->
                    settings
                        .maxLatencyMicros()
                        .flatMap(ceiling -> report.laterThan(pair -> ceiling)));
    if (missed.isPresent()) {
      // This is reported as drift, so that a resumed run measures again instead of repeating the
      // old figure.
      return Finding.drift(measure).because(missed.get());
    }
    return new Finding.Satisfied(
        Map.of(),
        unusual(report, states, settings),
        List.of(),
        List.of(dated(report.table(), inspection.node())));
  }

  /** Adds the date, because the figures are kept until a node reboots, which may be months. */
  private static Table dated(Table table, Node head) {
    Output date = head.probe(Command.of("date", "--reference", RESULTS, "+%F"));
    String title = table.title() + (date.ok() ? ", measured on " + date.text() : "");
    return new Table(table.key(), title, table.columns(), table.rows());
  }

  @Override
  public Removal removal(Inspection<NetworkSettings> inspection, Removal.Depth depth) {
    return Removal.of(
        depth == Removal.Depth.PURGE && NodeFiles.ROOT.read(inspection.node(), RESULTS).isPresent()
            ? List.of(Change.of("Delete " + RESULTS, NodeFiles.ROOT.delete(RESULTS)))
            : List.of());
  }

  /** Warns about slow links. Where the user set no threshold, one is derived from the hardware. */
  private static List<Problem> unusual(
      LinkReport report, List<LinkState> states, NetworkSettings settings) {
    ToDoubleFunction<RoundRobin.Pair> capacity =
        pair ->
            Math.min(
                states.get(pair.first()).capacityGigabits(),
                states.get(pair.second()).capacityGigabits());
    List<Problem> warnings = new ArrayList<>();
    boolean rdma = report.measurements().get(0).rdma().isPresent();
    if (settings.minGigabits().isEmpty()) {
      report
          .slowerThan(pair -> USUAL_SHARE * capacity.applyAsDouble(pair))
          .ifPresent(warnings::add);
    }
    if (settings.maxLatencyMicros().isEmpty() && rdma) {
      report
          .laterThan(pair -> capacity.applyAsDouble(pair) > 0 ? USUAL_MICROS : Double.MAX_VALUE)
          .ifPresent(warnings::add);
    }
    return warnings;
  }

  private static void measure(Inspection<?> inspection, Shell head, String heading) {
    List<LinkMeasurement.Side> sides =
        inspection.nodes().stream()
            .map(
                node ->
                    new LinkMeasurement.Side(
                        head.on(node),
                        FabricEnd.of(inspection, node),
                        inspection.fact(node, NetworkFacts.ADDRESS),
                        Integer.parseInt(inspection.fact(node, NetworkFacts.MTU))))
            .toList();
    List<LinkResult> measurements = new ArrayList<>();
    for (List<RoundRobin.Pair> round : RoundRobin.of(sides.size())) {
      measurements.addAll(
          InParallel.map(
              round,
              pair ->
                  new LinkMeasurement(sides.get(pair.first()), sides.get(pair.second())).run()));
    }
    String text = measurements.stream().map(each -> each + "\n").collect(joining("", heading, ""));
    head.run(NodeFiles.ROOT.write(RESULTS, "644", text));
  }
}
