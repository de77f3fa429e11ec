package dev.strixup.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.strixup.api.Step;
import dev.strixup.runtime.PrivateFiles;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Timer;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A step says what is true and what would fix it; the workflow decides when, and names no step. */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("strixup.root"));
  private static final JavaClasses MODULES = classes("modules/*");

  @Test
  void noPackagesDependOnEachOther() {
    slices()
        .matching("dev.strixup.(**)")
        .should()
        .beFreeOfCycles()
        .check(classes("engine/*", "workflows", "modules/*"));
  }

  @Test
  void onlyTheWorkersCommandKnowsOfTheRelay() {
    noClasses()
        .that()
        .resideInAPackage("dev.strixup.cli.command")
        .and()
        .haveNameNotMatching(".*\\.(WorkerCommand|Invocation)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.strixup.cli.relay")
        .check(classes("engine/cli"));
  }

  @Test
  void noStepSleepsOrKeepsTime() {
    noClasses()
        .should()
        .callMethod(Thread.class, "sleep", long.class)
        .orShould()
        .callMethod(TimeUnit.class, "sleep", long.class)
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(LockSupport.class, ScheduledExecutorService.class, Timer.class)
        .check(MODULES);
  }

  @Test
  void aStepReachesNodesOnlyThroughTheApi() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ProcessBuilder.class, Runtime.class, Socket.class, Files.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.strixup.runtime..",
            "dev.strixup.ssh..",
            "dev.strixup.workflows..",
            "io.temporal..",
            "org.osgi.framework..")
        .check(MODULES);
  }

  @Test
  void theWorkflowUsesNothingThatDiffersOnReplay() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, Thread.class, Instant.class, UUID.class, Random.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage("java.io..", "java.nio.file..", "java.util.concurrent..")
        .check(classes("workflows"));
  }

  @Test
  void noStepRebootsANode() throws IOException {
    assertThat(sourcesWith("\"(reboot|shutdown|kexec)\"|systemctl reboot", "modules")).isEmpty();
  }

  @Test
  void theEngineHasNoWordOfAnyModulesSubject() throws IOException {
    String words = "(?i)\\b(ray|vllm|llama|gguf|e810|rdma|roce|grubby|amdgpu)\\b";

    assertThat(sourcesWith(words, "engine", "workflows")).isEmpty();
  }

  /** Modules share names of steps, so only the tests of a step's own module count. */
  @Test
  void everyStepIsInATestThatUsesTheContract() throws IOException {
    Map<String, Boolean> tested = new TreeMap<>();
    for (Path folder : PrivateFiles.list(ROOT.resolve("modules"))) {
      String module = ROOT.relativize(folder).toString();
      List<String> tests =
          texts("/src/test/", module).values().stream()
              .filter(text -> text.contains("StepContract.of"))
              .toList();
      for (JavaClass type : MODULES) {
        if (isStep(type) && Path.of(type.getSource().orElseThrow().getUri()).startsWith(folder)) {
          String creation = "new " + type.getSimpleName() + "(";
          tested.put(type.getName(), tests.stream().anyMatch(text -> text.contains(creation)));
        }
      }
    }
    assertThat(tested)
        .hasSize((int) MODULES.stream().filter(ArchitectureTest::isStep).count())
        .isNotEmpty();
    assertThat(tested.keySet()).filteredOn(step -> !tested.get(step)).isEmpty();
  }

  private static boolean isStep(JavaClass type) {
    return type.isAssignableTo(Step.class) && !type.getModifiers().contains(JavaModifier.ABSTRACT);
  }

  private static List<String> sourcesWith(String pattern, String... folders) throws IOException {
    return texts("/src/main/", folders).entrySet().stream()
        .filter(file -> Pattern.compile(pattern).matcher(file.getValue()).find())
        .map(file -> file.getKey().getFileName().toString())
        .toList();
  }

  private static Map<Path, String> texts(String part, String... folders) throws IOException {
    Map<Path, String> texts = new TreeMap<>();
    for (String folder : folders) {
      try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          String name = ROOT.relativize(file).toString();
          if (name.contains(part) && !name.contains("__pycache__")) {
            texts.put(file, Files.readString(file));
          }
        }
      }
    }
    return texts;
  }

  private static JavaClasses classes(String... folders) {
    return new ClassFileImporter()
        .importPaths(
            Stream.of(folders)
                .flatMap(
                    folder ->
                        folder.endsWith("/*")
                            ? PrivateFiles.list(ROOT.resolve(folder).getParent()).stream()
                            : Stream.of(ROOT.resolve(folder)))
                .map(project -> project.resolve("target/classes"))
                .filter(Files::isDirectory)
                .toList());
  }
}
