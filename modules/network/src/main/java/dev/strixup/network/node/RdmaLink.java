package dev.strixup.network.node;

import dev.strixup.api.Command;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A port of an RDMA device, from a line of {@code rdma link}.
 *
 * @param netdev blank where the line names none
 * @param subnetManager the LID of the subnet manager; blank except on InfiniBand
 */
public record RdmaLink(
    String device,
    int port,
    String state,
    String physicalState,
    String netdev,
    String subnetManager) {
  public static final Command LIST = Command.of("rdma", "link");
  private static final Pattern LINE = Pattern.compile("link ([\\w.-]+)/(\\d{1,3})( .*)");

  public static List<RdmaLink> parse(String text) {
    return text.lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new RdmaLink(
                    line.group(1),
                    Integer.parseInt(line.group(2)),
                    after("state", line.group(3)),
                    after("physical_state", line.group(3)),
                    after("netdev", line.group(3)),
                    after("sm_lid", line.group(3))))
        .toList();
  }

  public boolean active() {
    return state.equals("ACTIVE");
  }

  public boolean cabled() {
    return physicalState.equals("LINK_UP");
  }

  public boolean isInfiniBand() {
    return !subnetManager.isEmpty();
  }

  @Override
  public String toString() {
    return "%s/%d state %s physical_state %s".formatted(device, port, state, physicalState);
  }

  private static String after(String name, String line) {
    Matcher matcher = Pattern.compile(" " + name + " (\\S+)").matcher(line);
    return matcher.find() ? matcher.group(1) : "";
  }
}
