package dev.strixup.runtime.bundles;

import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.lang3.function.Failable;
import org.jspecify.annotations.Nullable;

/**
 * Copies the installation's bundles into the user's bundles folder, and updates them on upgrade.
 */
final class ShippedBundles {
  private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

  /** Each shipped JAR's checksum when it was last offered to this folder. */
  record Offered(SortedMap<String, String> checksums) {}

  private ShippedBundles() {}

  /** Copies new and changed JARs. A shipped JAR that the user replaced or removed is left alone. */
  static void offer(Path shipped, Path folder) {
    Path record = folder.resolve(".shipped.json");
    SortedMap<String, String> before =
        PrivateFiles.read(record)
            .map(text -> Json.read(text, Offered.class).checksums())
            .orElseGet(TreeMap::new);
    SortedMap<String, String> now = new TreeMap<>(before);
    for (Path jar : PrivateFiles.list(shipped)) {
      String name = jar.getFileName().toString();
      byte[] content = bytes(jar);
      String checksum = Checksum.of(content);
      String old = now.put(name, checksum);
      Path target = folder.resolve(name);
      if (!checksum.equals(old) && untouched(target, old)) {
        PrivateFiles.write(target, content);
        // The newest JAR of a module wins. Backdate this one, so that the user's own JAR wins.
        Failable.run(() -> Files.setLastModifiedTime(target, LONG_AGO));
      }
    }
    if (!now.equals(before)) {
      PrivateFiles.write(record, Json.write(new Offered(now)));
    }
  }

  private static boolean untouched(Path jar, @Nullable String offered) {
    return Files.exists(jar) ? Checksum.of(bytes(jar)).equals(offered) : offered == null;
  }

  private static byte[] bytes(Path file) {
    return Failable.get(() -> Files.readAllBytes(file));
  }
}
