package dev.strixup.runtime.daemon;

import dev.strixup.api.Output;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.Proxies;
import dev.strixup.ssh.LocalProgram;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestInputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The {@code temporal} program: the pinned version, which is installed into the cache. */
record TemporalBinary(Home home, URI releases, Consumer<String> say) {
  static final String VERSION = "1.7.0";
  private static final URI RELEASES =
      URI.create("https://github.com/temporalio/cli/releases/download/v" + VERSION + "/");
  private static final Duration LIMIT = Duration.ofMinutes(20);

  TemporalBinary(Home home, Consumer<String> say) {
    this(home, RELEASES, say);
  }

  /**
   * Finds or installs the program. A copy on PATH is never used, because an update could replace it
   * with a version that does not match the database.
   */
  Path find() {
    Optional<Path> set = home.variable("STRIXUP_TEMPORAL").map(Path::of);
    if (set.isPresent() && !runnable(set.get())) {
      throw new BadInput(
          "STRIXUP_TEMPORAL names " + set.get() + ", which is not a program",
          "Correct or unset it.");
    }
    Path cached = home.cache().resolve("temporal-" + VERSION);
    return set.orElseGet(
            () ->
                PrivateFiles.locked(
                    home.cache().resolve(".lock"),
                    () -> runnable(cached) ? cached : install(cached)))
        .toAbsolutePath();
  }

  private Path install(Path target) {
    Path work = home.cache().resolve("installing");
    PrivateFiles.delete(work);
    List<String> failures = new ArrayList<>();
    try {
      Optional<Path> program = Optional.empty();
      for (String tool : List.of("micromamba", "conda")) {
        program = program.or(() -> onPath(tool).flatMap(path -> withConda(path, work, failures)));
      }
      Files.move(
          program.isPresent() ? program.get() : fromArchive(work),
          target,
          StandardCopyOption.REPLACE_EXISTING);
      return target;
    } catch (IOException e) {
      failures.add(e.toString());
      throw new CannotContinue(
          "Cannot install Temporal " + VERSION,
          String.join("\n", failures),
          "Check the network and https_proxy, or name a temporal program in STRIXUP_TEMPORAL.");
    } finally {
      PrivateFiles.delete(work);
    }
  }

  private Optional<Path> withConda(Path tool, Path work, List<String> failures) {
    say.accept("Installing Temporal " + VERSION + " with " + tool.getFileName() + ", once.");
    PrivateFiles.delete(work);
    List<String> command = new ArrayList<>(List.of(tool.toString(), "create", "--yes", "--quiet"));
    command.addAll(List.of("--prefix", work.toString(), "--override-channels"));
    command.addAll(List.of("--channel", "conda-forge", "temporalio-cli=" + VERSION));
    Output output = LocalProgram.run(new ProcessBuilder(command), LIMIT);
    if (!output.ok()) {
      failures.add(output.tail());
    }
    return Optional.of(work.resolve("bin/temporal")).filter(path -> output.ok() && runnable(path));
  }

  private Path fromArchive(Path work) throws IOException {
    String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
    String processor = System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64";
    String name = "temporal_cli_%s_%s_%s.tar.gz".formatted(VERSION, system, processor);
    say.accept("Downloading Temporal " + VERSION + " from " + releases.getHost() + ", once.");
    PrivateFiles.delete(work);
    PrivateFiles.folder(work);
    download("checksums.txt", work);
    String checksum = download(name, work);
    if (Files.readAllLines(work.resolve("checksums.txt")).stream()
        .noneMatch(line -> List.of(line.strip().split("\\s+")).equals(List.of(checksum, name)))) {
      throw new IOException(name + " does not match its published checksum");
    }
    Output output =
        LocalProgram.run(
            new ProcessBuilder("tar", "-xzf", name, "temporal").directory(work.toFile()), LIMIT);
    if (!output.ok()) {
      throw new IOException(output.tail());
    }
    return work.resolve("temporal");
  }

  /** Returns the file's SHA-256. */
  private String download(String name, Path folder) throws IOException {
    URI address = releases.resolve(name);
    HttpClient client =
        Proxies.of(home)
            .client(address)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .connectTimeout(Duration.ofSeconds(20))
            .build();
    HttpRequest request = HttpRequest.newBuilder(address).timeout(Duration.ofMinutes(1)).build();
    Path file = folder.resolve(name);
    try {
      int status =
          client
              .sendAsync(request, HttpResponse.BodyHandlers.ofFile(file))
              .orTimeout(LIMIT.toMinutes(), TimeUnit.MINUTES)
              .join()
              .statusCode();
      if (status != 200) {
        throw new IOException(address + " answered with status " + status);
      }
    } catch (CompletionException failed) {
      throw new IOException("Cannot download " + address + ": " + failed.getCause(), failed);
    }
    try (DigestInputStream body =
        new DigestInputStream(Files.newInputStream(file), Checksum.sha256())) {
      body.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(body.getMessageDigest().digest());
    }
  }

  private Optional<Path> onPath(String name) {
    return Arrays.stream(home.variable("PATH").orElse("").split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name))
        .filter(TemporalBinary::runnable)
        .findFirst();
  }

  private static boolean runnable(Path path) {
    return Files.isRegularFile(path) && Files.isExecutable(path);
  }
}
