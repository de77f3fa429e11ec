package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.fake.FakeProxy;
import dev.strixup.ssh.LocalProgram;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TemporalBinaryTest {
  @RegisterExtension final FakeProxy proxy = new FakeProxy();
  @TempDir Path folder;
  private HttpServer makers;
  private byte[] archive;
  private String listed;
  private final List<String> requests = new CopyOnWriteArrayList<>();

  @BeforeEach
  void serve() throws IOException {
    program(folder.resolve("packed/temporal"), "echo from the archive");
    Path file = folder.resolve("archive");
    assertThat(
            LocalProgram.run(
                    "tar",
                    "-czf",
                    file.toString(),
                    "-C",
                    folder.resolve("packed").toString(),
                    "temporal")
                .ok())
        .isTrue();
    archive = Files.readAllBytes(file);
    listed = Checksum.of(archive);
    makers = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    makers.createContext("/", this::answer);
    makers.start();
  }

  @AfterEach
  void stop() {
    makers.stop(0);
  }

  @Test
  void theArchiveIsFetchedOnceAndThenComesFromTheCache() {
    assertThat(says(Map.of())).isEqualTo("from the archive");
    assertThat(says(Map.of())).isEqualTo("from the archive");
    assertThat(requests).hasSize(2);
  }

  @Test
  void anArchiveWithAnotherChecksumIsNotInstalled() {
    listed = Checksum.of("other");
    CannotContinue stop = catchThrowableOfType(CannotContinue.class, () -> says(Map.of()));
    assertThat(stop.problems().get(0).evidence()).contains("checksum");
    assertThat(folder.resolve("cache/strixup")).isDirectoryNotContaining("glob:**/temporal*");
  }

  @Test
  void aProgramOnPathIsNeverTaken() throws IOException {
    program(folder.resolve("bin/temporal"), "echo on the path");
    assertThat(says(Map.of())).isEqualTo("from the archive");
  }

  @Test
  void theSettingGoesBeforeInstalling() throws IOException {
    assertThat(
            says(
                Map.of(
                    "STRIXUP_TEMPORAL", program(folder.resolve("mine"), "echo mine").toString())))
        .isEqualTo("mine");
    assertThatThrownBy(() -> says(Map.of("STRIXUP_TEMPORAL", folder.toString())))
        .isInstanceOf(BadInput.class);
    assertThat(requests).isEmpty();
  }

  @Test
  void condaIsAskedForThePinnedVersionAndTheArchiveServesIfItFails() throws IOException {
    program(
        folder.resolve("bin/conda"),
        "mkdir -p \"$5/bin\"; echo \"echo $9\" >\"$5/bin/temporal\"; chmod +x \"$5/bin/temporal\"");
    assertThat(says(Map.of())).isEqualTo("temporalio-cli=" + TemporalBinary.VERSION);

    PrivateFiles.delete(folder.resolve("cache"));
    program(folder.resolve("bin/conda"), "exit 1");
    assertThat(says(Map.of())).isEqualTo("from the archive");
  }

  @Test
  void theDownloadTakesTheProxy() {
    Map<String, String> environment =
        Map.of("https_proxy", proxy.url(), "XDG_CACHE_HOME", folder.toString());
    TemporalBinary binary =
        new TemporalBinary(
            Home.of(folder, environment), URI.create("https://makers.invalid/"), line -> {});

    assertThatThrownBy(() -> binary.find()).isInstanceOf(CannotContinue.class);
    assertThat(proxy.requests).containsExactly("CONNECT makers.invalid:443 HTTP/1.1");
  }

  private String says(Map<String, String> more) {
    Map<String, String> environment = new HashMap<>(more);
    environment.put("PATH", folder.resolve("bin").toString());
    environment.put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    URI releases = URI.create("http://127.0.0.1:" + makers.getAddress().getPort() + "/");
    return LocalProgram.run(
            "sh",
            new TemporalBinary(Home.of(folder, environment), releases, line -> {})
                .find()
                .toString())
        .text();
  }

  private void answer(HttpExchange exchange) throws IOException {
    requests.add(exchange.getRequestURI().getPath());
    String checksums =
        Stream.of("linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64")
            .map(
                platform ->
                    "%s  temporal_cli_%s_%s.tar.gz\n"
                        .formatted(listed, TemporalBinary.VERSION, platform))
            .collect(joining());
    byte[] body =
        exchange.getRequestURI().getPath().endsWith(".txt") ? checksums.getBytes(UTF_8) : archive;
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private static Path program(Path file, String script) throws IOException {
    PrivateFiles.write(file, "#!/bin/sh\n" + script + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }
}
