package dev.strixup.toolkit.firewall;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The rules that the kernel applies currently, except firewalld's and the port guards'. */
public final class PacketFilter {
  private static final Command NFT = Command.of("nft", "--terse", "list", "ruleset");
  private static final Command IPTABLES = Command.of("iptables-save");
  private static final Command LEGACY = Command.of("iptables-legacy-save");

  private final List<FilterTable> tables;

  private PacketFilter(List<FilterTable> tables) {
    this.tables = tables;
  }

  /** Reads the node's rules. Rules that no installed program can list are missed. */
  public static PacketFilter of(Node node) {
    BatchRead batch = BatchRead.asRoot(node, List.of(), NFT, IPTABLES, LEGACY);
    String saved = batch.output(IPTABLES).stdout();
    List<FilterTable> tables = new ArrayList<>(FilterTable.ofIptables("iptables", saved));
    boolean viaIptables = !tables.isEmpty();
    if (saved.isBlank() || saved.contains("nf_tables")) {
      tables.addAll(FilterTable.ofIptables("iptables-legacy", batch.output(LEGACY).stdout()));
    }
    for (FilterTable table : FilterTable.ofNft(batch.output(NFT).stdout())) {
      // nft lists iptables' chains too, without the conditions that it cannot translate.
      if (viaIptables && table.name().equals("ip filter")) {
        table.hooks().removeIf(hook -> hook.chain().matches("INPUT|OUTPUT"));
      }
      if (!table.name().matches("inet (firewalld|strixup-.*)")) {
        tables.add(table);
      }
    }
    return new PacketFilter(tables);
  }

  /**
   * Returns the barriers to this traffic, the most certain first. A packet must pass all of them.
   */
  public List<Barrier> barriers(Traffic traffic) {
    return tables.stream()
        .flatMap(
            table ->
                table.hooks().stream()
                    .filter(hook -> hook.incoming() == traffic.incoming())
                    .flatMap(hook -> FilterWalk.from(table, hook, traffic).stream()))
        .sorted(Comparator.comparing(Barrier::stops))
        .toList();
  }
}
