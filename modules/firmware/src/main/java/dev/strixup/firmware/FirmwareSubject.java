package dev.strixup.firmware;

import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Upgrade;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Reports each node's GPU and cards to {@code init}, and its GPU firmware to {@code upgrade}. */
@Component(service = Subject.class)
public final class FirmwareSubject implements Subject<NoSettings> {
  @Override
  public Class<NoSettings> settings() {
    return NoSettings.class;
  }

  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(nodes.stream().map(FirmwareSubject::describe).toList(), Map.of());
  }

  @Override
  public Map<String, String> versions(Inspection<NoSettings> inspection) {
    return GpuFirmware.of(inspection.node())
        .map(GpuFirmware::saved)
        .filter(version -> !version.isEmpty())
        .map(version -> Map.of(GpuFirmware.NAME, version))
        .orElse(Map.of());
  }

  @Override
  public Upgrade newer(Inspection<NoSettings> inspection, Upgrade.Part part) {
    Node node = inspection.node();
    return part == Upgrade.Part.SYSTEM
        ? GpuFirmware.of(node)
            .map(firmware -> NewerFirmware.of(node, firmware))
            .orElse(Upgrade.NONE)
        : Upgrade.NONE;
  }

  private static String describe(Node node) {
    List<String> cards = Card.all(node).stream().map(Card::describe).toList();
    return node.name()
        + ": "
        + GpuStack.of(node)
            .map(gpu -> "Strix Halo GPU, firmware " + gpu.firmware())
            .orElse("no Strix Halo GPU")
        + "; "
        + (cards.isEmpty() ? "no RDMA card" : String.join("; ", cards));
  }
}
