package dev.strixup.runtime.bundles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.PrivateFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import javax.tools.ToolProvider;

/** A real bundle, compiled for the test, with one step that reports which build it is. */
final class SampleBundle {
  private static final String SOURCE =
      """
      package sample;
      import dev.strixup.api.*;
      public class Sample implements Step<NoSettings> {
        public Sample() { if (Command.resource(Sample.class, "build").equals("throws")) throw new IllegalStateException(); }
        public StepSpec<NoSettings> spec() { return StepSpec.of("sample.step", NoSettings.class).build(); }
        public Finding inspect(Inspection<NoSettings> unused) { return new Late().finding(); }
        static class Late {
          Finding finding() { return Finding.waiting(Command.resource(Late.class, "build")); }
        }
      }
      """;
  private static final String COMPONENT =
      """
      <scr:component xmlns:scr="http://www.osgi.org/xmlns/scr/v1.3.0" name="sample.Sample">
        <service><provide interface="dev.strixup.api.Step"/></service>
        <implementation class="sample.Sample"/>
      </scr:component>
      """;

  private final Path classes;

  SampleBundle(Path folder) throws IOException {
    Path source = Files.writeString(folder.resolve("Sample.java"), SOURCE);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-d", folder.toString(), source.toString()))
        .isZero();
    classes = folder.resolve("sample");
  }

  /** Headers are given as pairs of name and value. An empty value removes the header. */
  byte[] jar(String build, String... headers) throws IOException {
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    List<String> all =
        new ArrayList<>(
            List.of(
                "Manifest-Version",
                "1.0",
                "Bundle-ManifestVersion",
                "2",
                "Bundle-SymbolicName",
                "sample",
                "Bundle-Version",
                "1.2.3",
                "Import-Package",
                "dev.strixup.api",
                "Service-Component",
                "OSGI-INF/sample.xml",
                "Strixup-Module",
                "sample"));
    all.addAll(List.of(headers));
    for (int index = 0; index < all.size(); index += 2) {
      main.putValue(all.get(index), all.get(index + 1));
    }
    main.values().removeIf(""::equals);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes, manifest)) {
      put(jar, "OSGI-INF/sample.xml", COMPONENT.getBytes(UTF_8));
      put(jar, "sample/build", build.getBytes(UTF_8));
      for (Path file : PrivateFiles.list(classes)) {
        put(jar, "sample/" + file.getFileName(), Files.readAllBytes(file));
      }
    }
    return bytes.toByteArray();
  }

  private static void put(JarOutputStream jar, String name, byte[] content) throws IOException {
    jar.putNextEntry(new ZipEntry(name));
    jar.write(content);
  }
}
