package dev.strixup.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** Real command output, from the folder that the property {@code strixup.captures} names. */
public final class Captures {
  private Captures() {}

  /**
   * Reads a file from that folder. If the folder is missing, the calling test is skipped, so a
   * parser also needs a test with its own fixture.
   */
  public static String read(String name) {
    Path folder = Path.of(System.getProperty("strixup.captures", "captures"));
    Assumptions.assumeTrue(Files.isDirectory(folder), "No captures in " + folder);
    try {
      return Files.readString(folder.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
