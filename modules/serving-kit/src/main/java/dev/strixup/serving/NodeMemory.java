package dev.strixup.serving;

import dev.strixup.api.Command;
import dev.strixup.api.Node;

/**
 * A node's RAM, and the GTT and VRAM of its GPU, in bytes. A kind of memory that the node lacks is
 * 0.
 */
public record NodeMemory(long ram, long gtt, long vram) {
  public static NodeMemory of(Node node) {
    long[] bytes =
        node.read(Command.script(NodeMemory.class, "memory.sh"))
            .lines()
            .mapToLong(Long::parseLong)
            .toArray();
    return new NodeMemory(bytes[0], bytes[1], bytes[2]);
  }

  /**
   * Returns the memory that a model can use now. The GTT is part of the RAM, but can be set larger
   * than the RAM.
   */
  public long available(boolean onGpu) {
    long addressable = Math.max(vram, Math.min(gtt, ram));
    return onGpu && addressable > 0 ? addressable : ram;
  }

  /** The most that any kernel arguments or BIOS setting could give a model. */
  public long installed() {
    return ram + vram;
  }
}
