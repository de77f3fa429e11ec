package dev.strixup.network.node;

import dev.strixup.api.Command;
import dev.strixup.api.Node;

/**
 * Distinguishes a link that is still training, after a boot or a new MTU, from one that is dead.
 */
public final class LinkTraining {
  private static final int SECONDS = 30;

  private LinkTraining() {}

  public static boolean afterBoot(Node node) {
    return afterChangeTo(node, "");
  }

  public static boolean afterChangeTo(Node node, String device) {
    String age = node.probe(Command.script(LinkTraining.class, "link-age.sh", device)).text();
    return age.matches("-?\\d{1,9}") && Math.abs(Integer.parseInt(age)) < SECONDS;
  }
}
