package dev.strixup.host;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.OsRelease;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Reports each node's operating system and resource usage to {@code status} and {@code init}. */
@Component(service = Subject.class)
public final class HostSubject implements Subject<NoSettings> {
  private static final String MEMINFO = "/proc/meminfo";
  private static final Command KERNEL = Command.of("uname", "-r");

  private record Machine(String system, String kernel, long totalGib, long availableGib) {}

  @Override
  public Class<NoSettings> settings() {
    return NoSettings.class;
  }

  @Override
  public List<Table> status(Inspection<NoSettings> inspection) {
    Machine machine = look(inspection.node());
    return List.of(
        Table.of(
                "systems",
                "Systems",
                Table.text("node", "Node"),
                Table.text("system", "System"),
                Table.text("kernel", "Kernel"),
                Table.number("memoryGib", "RAM GiB"),
                Table.number("availableGib", "Available GiB"))
            .row(
                inspection.node().name(),
                machine.system,
                machine.kernel,
                String.valueOf(machine.totalGib),
                String.valueOf(machine.availableGib)),
        Usage.of(inspection.node()));
  }

  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(nodes.stream().map(HostSubject::describe).toList(), Map.of());
  }

  private static String describe(Node node) {
    Machine machine = look(node);
    return node.name()
        + ": "
        + machine.system
        + ", kernel "
        + machine.kernel
        + ", "
        + machine.totalGib
        + " GiB of RAM";
  }

  private static Machine look(Node node) {
    BatchRead batch = BatchRead.of(node, List.of(OsRelease.PATH, MEMINFO), KERNEL);
    Fields memory = Fields.parse(batch.text(MEMINFO), ':');
    return new Machine(
        OsRelease.parse(batch.text(OsRelease.PATH)).name(),
        batch.output(KERNEL).text(),
        gib(memory, "MemTotal"),
        gib(memory, "MemAvailable"));
  }

  private static long gib(Fields memory, String name) {
    return Math.round(memory.number(name).orElse(0) / (1024.0 * 1024));
  }
}
