package dev.strixup.runtime.bundles;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The modules in the bundles folder. The folder is rescanned whenever a module is leased, so the
 * next call uses a new JAR, in this process and in any other.
 */
public final class Bundles implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Bundles.class);

  /** One entry in the list of modules. */
  public record Listed(String name, String version, String checksum, String file) {}

  /** A file that could not be loaded, and the reason. */
  public record Refused(String file, String reason) {}

  /** File attributes that reveal a change without reading the file. */
  private record Stamp(FileTime modified, long size, String identity) {}

  private record Entry(
      Path file, Stamp stamp, Optional<Revision> revision, Optional<String> refusal) {}

  private final Path folder;
  private final FelixHost host;
  private final SortedMap<Path, Entry> entries = new TreeMap<>();

  public Bundles(Home home) {
    folder = PrivateFiles.folder(home.bundles());
    host =
        PrivateFiles.locked(
            folder.resolve(".lock"),
            () -> {
              ShippedBundles.offer(home.installation().resolve("bundles"), folder);
              return new FelixHost(storage(home.engine("felix")));
            });
  }

  /**
   * Returns a storage folder for this framework alone, and deletes the folders that killed
   * processes left behind.
   */
  private static Path storage(Path parent) {
    for (Path old : PrivateFiles.list(parent)) {
      String pid = old.getFileName().toString().replaceFirst("-.*", "");
      if (pid.matches("\\d{1,9}") && ProcessHandle.of(Long.parseLong(pid)).isEmpty()) {
        PrivateFiles.delete(old);
      }
    }
    return parent.resolve(ProcessHandle.current().pid() + "-" + UUID.randomUUID());
  }

  /** A module's current revision, which stays loaded until the caller closes it. */
  public synchronized Optional<Revision> lease(String module) {
    return Optional.ofNullable(served().get(module)).flatMap(Entry::revision).map(Revision::hold);
  }

  /** Returns every module's current revision. The caller must close each one. */
  public synchronized List<Revision> leaseAll() {
    return served().values().stream().map(entry -> revision(entry).hold()).toList();
  }

  public synchronized List<Listed> list() {
    return served().values().stream().map(entry -> listed(revision(entry), entry.file())).toList();
  }

  public synchronized List<Refused> refused() {
    refresh();
    return entries.values().stream()
        .flatMap(e -> e.refusal().map(reason -> new Refused(e.file().toString(), reason)).stream())
        .toList();
  }

  /** Checks that a JAR loads, and then installs it in place of its module's other JARs. */
  public synchronized Listed install(Path jar) {
    try {
      byte[] content = read(jar);
      try (Revision revision = host.load(content)) {
        Path target = folder.resolve(revision.module() + ".jar");
        List<Path> others = filesOf(revision.module());
        PrivateFiles.write(target, content);
        others.stream().filter(other -> !other.equals(target)).forEach(PrivateFiles::delete);
        refresh();
        return listed(revision, target);
      }
    } catch (Unloadable e) {
      throw new BadInput(
          jar + " is refused: " + e.getMessage(), "Nothing was changed. Build the bundle again.");
    }
  }

  public synchronized void remove(String module) {
    List<Path> files = filesOf(module);
    if (files.isEmpty()) {
      throw new BadInput(
          "No bundle is called " + Mistake.quote(module), Keys.suggest(module, served().keySet()));
    }
    files.forEach(PrivateFiles::delete);
    refresh();
  }

  private List<Path> filesOf(String module) {
    refresh();
    return entries.values().stream()
        .filter(entry -> entry.revision().filter(r -> r.module().equals(module)).isPresent())
        .map(Entry::file)
        .toList();
  }

  /**
   * Returns the JAR in use for each module. If a module has several, the most recently written one
   * wins.
   */
  private SortedMap<String, Entry> served() {
    refresh();
    SortedMap<String, Entry> served = new TreeMap<>();
    entries.values().stream()
        .filter(entry -> entry.revision().isPresent())
        .sorted(Comparator.comparing(entry -> entry.stamp().modified()))
        .forEach(entry -> served.put(revision(entry).module(), entry));
    return served;
  }

  private void refresh() {
    Map<Path, Entry> gone = new HashMap<>(entries);
    for (Path file : PrivateFiles.list(folder)) {
      Optional<Stamp> stamp = stamp(file);
      if (stamp.isPresent()) {
        Entry old = gone.remove(file);
        if (old == null || !old.stamp().equals(stamp.get())) {
          entries.put(file, load(file, stamp.get()));
          Optional.ofNullable(old).flatMap(Entry::revision).ifPresent(Revision::close);
        }
      }
    }
    gone.forEach((file, old) -> old.revision().ifPresent(Revision::close));
    entries.keySet().removeAll(gone.keySet());
    PrivateFiles.list(folder.resolve(".good")).stream()
        .filter(copy -> copy.toString().endsWith(".jar"))
        .filter(copy -> Files.notExists(folder.resolve(copy.getFileName())))
        .forEach(PrivateFiles::delete);
  }

  /** Loads a file. A copy of its last good content is kept, and is used if the file is damaged. */
  private Entry load(Path file, Stamp stamp) {
    Path good = folder.resolve(".good").resolve(file.getFileName());
    try {
      byte[] content = read(file);
      Revision revision = host.load(content);
      if (Files.notExists(good) || !Arrays.equals(read(good), content)) {
        PrivateFiles.write(good, content);
      }
      LOG.info("Loaded {} from {}", revision, file);
      return new Entry(file, stamp, Optional.of(revision), Optional.empty());
    } catch (Unloadable e) {
      LOG.warn("Refused {}: {}", file, e.getMessage());
      return new Entry(file, stamp, fallBack(good), Optional.ofNullable(e.getMessage()));
    }
  }

  private Optional<Revision> fallBack(Path good) {
    try {
      return Optional.of(host.load(read(good)));
    } catch (Unloadable neverGood) {
      return Optional.empty();
    }
  }

  private static byte[] read(Path file) throws Unloadable {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new Unloadable(
          e instanceof NoSuchFileException
              ? "there is no such file"
              : "it cannot be read (" + e + ")");
    }
  }

  private static Optional<Stamp> stamp(Path file) {
    String name = file.getFileName().toString();
    if (!name.endsWith(".jar") || name.startsWith(".")) {
      return Optional.empty();
    }
    try {
      // The change time catches a copy that keeps the size and the modification time.
      Map<String, Object> is = Files.readAttributes(file, "unix:lastModifiedTime,size,ino,ctime");
      return Optional.of(
          new Stamp(
              (FileTime) requireNonNull(is.get("lastModifiedTime")),
              (Long) requireNonNull(is.get("size")),
              is.get("ino") + " " + is.get("ctime")));
    } catch (IOException vanished) {
      return Optional.empty();
    }
  }

  private static Revision revision(Entry entry) {
    return entry.revision().orElseThrow();
  }

  private static Listed listed(Revision revision, Path file) {
    return new Listed(revision.module(), revision.version(), revision.checksum(), file.toString());
  }

  /** Calls the function with all modules, keyed by name, and keeps them loaded until it returns. */
  public <T> T withAll(Function<Map<String, ModuleContents>, T> work) {
    List<Revision> leased = leaseAll();
    try {
      return work.apply(leased.stream().collect(toMap(Revision::module, Revision::contents)));
    } finally {
      leased.forEach(Revision::close);
    }
  }

  @Override
  public void close() {
    host.close();
  }
}
