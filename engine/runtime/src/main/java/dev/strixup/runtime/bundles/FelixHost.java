package dev.strixup.runtime.bundles;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.settings.Mistake;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipInputStream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.launch.Framework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The OSGi framework. Each JAR is installed beside any earlier one of its module, because updating
 * a bundle in place breaks the calls that are running in it.
 */
final class FelixHost implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FelixHost.class);
  private static final String MODULE_HEADER = "Strixup-Module";
  private static final String OPT_IN_HEADER = "Strixup-Opt-In";
  private static final String REPLACES_HEADER = "Strixup-Replaces";
  private static final String DEFAULTS_HEADER = "Strixup-Defaults";
  private static final String REQUIRES_HEADER = "Strixup-Requires";
  private static final String SHARES_HEADER = "Strixup-Shares";
  private static final String MODELS_HEADER = "Strixup-With-Models";

  /** The only packages of the engine that a bundle can see. */
  private static final String EXPORTS = "dev.strixup.api;version=0.1.0,org.slf4j;version=2.0.20";

  /** Declarative Services and its dependencies, each identified by a class in its JAR. */
  private static final List<String> COMPONENT_RUNTIME =
      List.of(
          "org/osgi/util/function/Function.class",
          "org/osgi/util/promise/Promise.class",
          "org/osgi/service/component/ComponentContext.class",
          "org/apache/felix/scr/impl/Activator.class");

  private final Path storage;
  private final Framework framework;
  private final AtomicLong installs = new AtomicLong();

  FelixHost(Path storage) {
    this.storage = storage;
    framework =
        new org.apache.felix.framework.FrameworkFactory()
            .newFramework(
                Map.of(
                    Constants.FRAMEWORK_STORAGE,
                    storage.toString(),
                    Constants.FRAMEWORK_STORAGE_CLEAN,
                    Constants.FRAMEWORK_STORAGE_CLEAN_ONFIRSTINIT,
                    Constants.FRAMEWORK_BSNVERSION,
                    Constants.FRAMEWORK_BSNVERSION_MULTIPLE,
                    Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA,
                    EXPORTS,
                    "felix.service.urlhandlers",
                    "false",
                    "felix.bootdelegation.implicit",
                    "false"));
    try {
      framework.start();
      List<Bundle> runtime = new ArrayList<>();
      for (String marker : COMPONENT_RUNTIME) {
        String url = requireNonNull(getClass().getClassLoader().getResource(marker)).toString();
        Path jar = Path.of(URI.create(url.substring("jar:".length(), url.lastIndexOf("!/"))));
        try (InputStream content = Files.newInputStream(jar)) {
          runtime.add(framework.getBundleContext().installBundle(marker, content));
        }
      }
      runtime.get(runtime.size() - 1).start();
    } catch (BundleException | IOException e) {
      throw new IllegalStateException("Felix does not start", e);
    }
  }

  Revision load(byte[] jar) throws Unloadable {
    String checksum = Checksum.of(jar);
    Bundle bundle;
    try {
      verify(jar);
      String location = checksum + "#" + installs.incrementAndGet();
      bundle = framework.getBundleContext().installBundle(location, new ByteArrayInputStream(jar));
    } catch (BundleException | IOException | IllegalArgumentException e) {
      throw new Unloadable("it is truncated, or not a bundle's JAR (" + rootCause(e) + ")");
    }
    try {
      String module = moduleOf(bundle);
      bundle.start(Bundle.START_TRANSIENT);
      String version = bundle.getVersion().toString();
      return new Revision(
          module, version, checksum, contents(bundle, module), () -> unload(bundle));
    } catch (BundleException | Unloadable | RuntimeException | LinkageError e) {
      unload(bundle);
      throw e instanceof Unloadable reason ? reason : new Unloadable(explain(e));
    }
  }

  /**
   * Reads the whole JAR. Felix reads a class only on first use, so damage would otherwise appear in
   * the middle of a run.
   */
  private static void verify(byte[] jar) throws IOException {
    try (ZipInputStream entries = new ZipInputStream(new ByteArrayInputStream(jar))) {
      while (entries.getNextEntry() != null) {
        entries.transferTo(OutputStream.nullOutputStream());
      }
    }
  }

  private static String moduleOf(Bundle bundle) throws Unloadable {
    String module = bundle.getHeaders().get(MODULE_HEADER);
    if (module == null) {
      throw new Unloadable("its manifest has no " + MODULE_HEADER + " header");
    }
    if (ClusterFile.headerKeys().contains(module) || !module.matches("(?!x-)[a-z][a-z0-9-]*")) {
      throw new Unloadable("a module cannot be called " + Mistake.quote(module));
    }
    if (bundle.getHeaders().get(Constants.EXPORT_PACKAGE) != null) {
      throw new Unloadable("it exports packages, which would tie other bundles to this revision");
    }
    return module;
  }

  private ModuleContents contents(Bundle bundle, String module) throws Unloadable {
    SortedMap<String, Step<?>> steps = new TreeMap<>();
    Optional<Subject<?>> subject = Optional.empty();
    Set<Class<?>> settings = new HashSet<>();
    ServiceReference<?>[] services =
        requireNonNullElse(bundle.getRegisteredServices(), new ServiceReference<?>[0]);
    for (ServiceReference<?> reference : services) {
      Object service = framework.getBundleContext().getService(reference);
      if (service instanceof Step<?> step) {
        StepSpec<?> spec = step.spec();
        if (!spec.module().equals(module) || steps.put(spec.id(), step) != null) {
          throw new Unloadable(
              "the step id " + spec.id() + " is used twice, or is not " + module + "'s");
        }
        settings.add(spec.settings());
      } else if (service instanceof Subject<?> offered) {
        subject = Optional.of(offered);
        settings.add(offered.settings());
      } else if (service == null) {
        throw new Unloadable(
            "its component " + reference.getProperty("component.name") + " cannot be created");
      }
    }
    if (steps.isEmpty()) {
      throw new Unloadable("it offers no step: no @Component(service = Step.class) was found");
    }
    if (settings.size() > 1) {
      throw new Unloadable("its steps and its subject name different settings records");
    }
    return new ModuleContents(
        List.copyOf(steps.values()),
        subject,
        optIn(bundle),
        items(bundle, REPLACES_HEADER),
        defaults(bundle),
        items(bundle, REQUIRES_HEADER),
        items(bundle, SHARES_HEADER),
        withModels(bundle));
  }

  private static ModuleContents.WithModels withModels(Bundle bundle) throws Unloadable {
    String value = requireNonNullElse(bundle.getHeaders().get(MODELS_HEADER), "once").strip();
    if (!value.matches("once|each|never")) {
      throw new Unloadable("its " + MODELS_HEADER + " header is not once, each or never");
    }
    return ModuleContents.WithModels.valueOf(value.toUpperCase(Locale.ROOT));
  }

  private static Map<String, String> defaults(Bundle bundle) throws Unloadable {
    Map<String, String> defaults = new TreeMap<>();
    for (String item : items(bundle, DEFAULTS_HEADER)) {
      if (!item.matches("[a-z0-9-]+\\.[a-z0-9-]+=.+")) {
        throw new Unloadable(
            "its " + DEFAULTS_HEADER + " header is not a list of module.key=value");
      }
      defaults.put(item.substring(0, item.indexOf('=')), item.substring(item.indexOf('=') + 1));
    }
    return defaults;
  }

  private static List<String> items(Bundle bundle, String header) {
    return Pattern.compile(",")
        .splitAsStream(requireNonNullElse(bundle.getHeaders().get(header), ""))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static boolean optIn(Bundle bundle) throws Unloadable {
    String value = requireNonNullElse(bundle.getHeaders().get(OPT_IN_HEADER), "false").strip();
    if (!value.matches("(?i)true|false")) {
      throw new Unloadable("its " + OPT_IN_HEADER + " header is neither true nor false");
    }
    return Boolean.parseBoolean(value);
  }

  private static String explain(Throwable failure) {
    Matcher missing =
        Pattern.compile("osgi\\.wiring\\.package=([\\w.]+)").matcher(rootCause(failure));
    return missing.find()
        ? "it cannot be resolved: it imports " + missing.group(1) + ", which it must embed instead"
        : "it does not start: " + rootCause(failure);
  }

  private static String rootCause(Throwable failure) {
    return failure.getCause() == null
        ? requireNonNullElse(failure.getMessage(), failure.toString())
        : rootCause(failure.getCause());
  }

  private static void unload(Bundle bundle) {
    try {
      bundle.uninstall();
    } catch (BundleException | IllegalStateException e) {
      LOG.warn("Cannot uninstall {}", bundle, e);
    }
  }

  @Override
  public void close() {
    try {
      framework.stop();
      framework.waitForStop(5_000);
    } catch (BundleException e) {
      LOG.warn("Felix does not stop", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    PrivateFiles.delete(storage);
  }
}
