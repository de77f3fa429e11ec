package dev.strixup.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/** Files and folders that only their owner can read, written so as to survive a power cut. */
public final class PrivateFiles {
  private PrivateFiles() {}

  public static Path folder(Path folder) {
    var mode = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    return Failable.get(() -> Files.createDirectories(folder, mode));
  }

  public static Optional<String> read(Path file) {
    try {
      return Optional.of(Files.readString(file));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void write(Path file, String text) {
    write(file, text.getBytes(UTF_8));
  }

  /** Replaces the file atomically: a reader sees either the old content or the new. */
  public static void write(Path file, byte[] content) {
    try {
      Path folder = folder(requireNonNull(file.getParent()));
      Path draft = Files.createTempFile(folder, ".draft", "");
      Files.write(draft, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void append(Path file, String text) {
    folder(requireNonNull(file.getParent()));
    Failable.run(
        () ->
            Files.writeString(
                file,
                text,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND,
                StandardOpenOption.SYNC));
  }

  /** The entries of a folder in order, or none if it does not exist. */
  public static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Deletes a file or a whole folder, if it exists. Links are not followed. */
  public static void delete(Path path) {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      list(path).forEach(PrivateFiles::delete);
    }
    Failable.run(() -> Files.deleteIfExists(path));
  }

  /** Runs a task while no other process holds the lock file. */
  public static <T> T locked(Path lock, Supplier<T> task) {
    folder(requireNonNull(lock.getParent()));
    try (FileChannel channel =
        FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      channel.lock();
      return task.get();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
