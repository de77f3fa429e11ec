package dev.strixup.runtime.fake;

import dev.strixup.api.Step;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.ModuleContents;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A real bundle that offers a test's own steps. */
public final class StepBundle implements BundleActivator {
  private static final String KEY = "Test-Steps";

  public static void install(Home home, String module, ModuleContents contents) {
    List<Object> services = new ArrayList<>(contents.steps());
    contents.subject().ifPresent(services::add);
    PrivateFiles.write(
        home.bundles().resolve(module + ".jar"), jar(module, services, headers(contents)));
  }

  private static Map<String, String> headers(ModuleContents contents) {
    Map<String, String> headers = new HashMap<>();
    headers.put("Strixup-With-Models", contents.withModels().name().toLowerCase(Locale.ROOT));
    if (!contents.requires().isEmpty()) {
      headers.put("Strixup-Requires", String.join(", ", contents.requires()));
      headers.put("Strixup-Shares", String.join(", ", contents.shares()));
    }
    return headers;
  }

  static byte[] jar(String module, List<?> steps) {
    return jar(module, steps, Map.of());
  }

  /**
   * A bundle shares only the JDK and the API with a test, so the steps wait among the properties.
   */
  private static byte[] jar(String module, List<?> steps, Map<String, String> headers) {
    String key = UUID.randomUUID().toString();
    System.getProperties().put(key, steps);
    Manifest manifest = new Manifest();
    Map.of(
            "Manifest-Version",
            "1.0",
            "Bundle-ManifestVersion",
            "2",
            "Bundle-SymbolicName",
            module,
            "Bundle-Version",
            "1.0.0",
            "Bundle-Activator",
            StepBundle.class.getName(),
            "Import-Package",
            "dev.strixup.api,org.osgi.framework",
            "Strixup-Module",
            module,
            KEY,
            key)
        .forEach(manifest.getMainAttributes()::putValue);
    headers.forEach(manifest.getMainAttributes()::putValue);
    String entry = StepBundle.class.getName().replace('.', '/') + ".class";
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JarOutputStream jar = new JarOutputStream(bytes, manifest);
        InputStream code = StepBundle.class.getResourceAsStream("/" + entry)) {
      jar.putNextEntry(new ZipEntry(entry));
      code.transferTo(jar);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @Override
  public void start(BundleContext context) {
    for (Object step :
        (List<?>) System.getProperties().remove(context.getBundle().getHeaders().get(KEY))) {
      context.registerService(
          (step instanceof Step ? Step.class : Subject.class).getName(), step, null);
    }
  }

  @Override
  public void stop(BundleContext context) {}
}
