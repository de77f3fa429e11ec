package dev.strixup.serving;

import java.util.regex.Pattern;

/**
 * One file of a model.
 *
 * @param digest its name among the cache's blobs, or {@link #NO_DIGEST}
 */
public record ModelFile(String name, long size, String digest) {
  public static final String NO_DIGEST = "-";

  private static final Pattern SAFE = Pattern.compile("\\w[\\w .+=,@()-]*(/\\w[\\w .+=,@()-]*)*");

  /** Whether the name stays inside its folder, and cannot be mistaken for an option. */
  boolean hasSafeName() {
    return SAFE.matcher(name).matches();
  }
}
