package dev.strixup.api;

import java.util.List;
import java.util.Set;

/**
 * The large items that a module stores on one node's disk, for {@code models} and {@code prune}.
 */
public interface Storage {
  /**
   * Returns the names of the items that the inspection's settings and versions need on any node. No
   * other module may use the same name for a different item. This is called for the head.
   */
  Set<String> needs();

  /**
   * Lists the items on the node.
   *
   * @param needed the items that any module needs, in any state that must remain usable
   */
  List<Item> items(Set<String> needed);

  /** What an item is. */
  enum Kind {
    WEIGHTS,
    IMAGE,
    CACHE
  }

  /** Why an item is there. */
  enum Use {
    NEEDED,
    /**
     * The item belongs to the user: strixup did not fetch it, or the user has since taken it over.
     */
    USERS,
    UNUSED
  }

  /**
   * One item on the disk.
   *
   * @param bytes its size; for an unused item, only the bytes that deleting it would free
   * @param deletion deletes the item; runs only if the item is unused
   */
  record Item(Kind kind, String name, long bytes, Use use, Change.Action deletion) {
    public static Item kept(Kind kind, String name, long bytes, Use use) {
      return new Item(kind, name, bytes, use, shell -> {});
    }
  }
}
