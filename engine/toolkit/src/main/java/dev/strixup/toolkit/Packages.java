package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A distribution's package manager. */
public enum Packages {
  DNF,
  APT;

  /**
   * The file that lists what install-packages.sh is installing. It exists until the script
   * finishes.
   */
  static final String PENDING = "/var/lib/strixup/apt-pending";

  static final int NO_ANSWER = 69;
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(30);

  /** The reverse of {@link #tool}. */
  public static Packages named(String tool) {
    return valueOf(tool.toUpperCase(Locale.ROOT));
  }

  /** The tool's name in lower case. */
  public String tool() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The job that installs the packages. The list may include options for the package manager. */
  public Job job(String name, List<String> packages) {
    return new Job(
        name,
        Command.script(Packages.class, "install-packages.sh", tool())
            .with(keepingKernels(packages))
            .asRoot());
  }

  /**
   * Returns why the {@link #job} would fail for packages from the {@link Offers}, for example
   * because the user holds a package that they depend on. This check is not needed for apt, whose
   * offers come from a simulated upgrade.
   */
  public Optional<Problem> refusal(Node node, List<String> packages) {
    if (this == APT) {
      return Optional.empty();
    }
    Command dryRun =
        Command.of("dnf", "--quiet", "--assumeno", "install")
            .with(keepingKernels(packages))
            .asRoot()
            .withTimeout(Duration.ofMinutes(10));
    Output answer = node.probe(LoginEnvironment.of(node).withProxy(dryRun));
    // The exit code is 1 both for a failure and for the answer no.
    return answer.ok() || answer.stderr().contains("Operation aborted")
        ? Optional.empty()
        : Optional.of(Causes.problem("dnf cannot install it", answer.tail()));
  }

  /**
   * Returns the finding that leads to the packages being installed, or empty once all are
   * installed.
   *
   * @param packages the package names, which may be mixed with long options for the package manager
   * @param essential the packages that every cluster needs; any other missing package is only a
   *     warning
   */
  public Optional<Finding> pursue(
      Node node, String jobName, List<String> packages, List<String> essential) {
    Job job = job(jobName, packages);
    Command query = query(packages);
    // Read the job's state before the packages. Otherwise the job could finish between the two
    // reads, and appear to have installed nothing.
    Job.State state = job.state(node);
    if (state.phase() == Job.Phase.RUNNING) {
      return Optional.of(running(state, jobName));
    }
    List<String> missing = missing(packages, node.probe(query));
    if (missing.isEmpty()) {
      return state.phase() != Job.Phase.SUCCEEDED ? unfinished(node, job) : Optional.empty();
    }
    String names = String.join(", ", missing);
    Problem cause =
        state.phase() == Job.Phase.FAILED
            ? Causes.problem(tool() + " could not install " + names, state.tail())
            : new Problem(
                "These packages are not installed: " + names,
                "",
                "Install them with " + tool() + ".");
    Finding.Drift drift = Finding.drift(job.start("Install " + names));
    boolean grave =
        state.phase() == Job.Phase.FAILED || missing.stream().anyMatch(essential::contains);
    return Optional.of(grave ? drift.because(cause) : drift.warning(cause));
  }

  /** Returns a problem if some packages are missing and no repository answers. */
  public Optional<Problem> outOfReach(Node node, List<String> packages) {
    List<String> missing = missing(packages, node.probe(query(packages)));
    if (missing.isEmpty()) {
      return Optional.empty();
    }
    LoginEnvironment login = LoginEnvironment.of(node);
    Command ask = Command.script(Packages.class, "ask-repositories.sh", tool()).asRoot();
    Output answer = node.probe(login.withProxy(ask));
    return answer.exitCode() == NO_ANSWER
        ? Optional.of(
            Causes.problem(
                "No package repository answers, and %s needs one for %d missing package(s)"
                    .formatted(tool(), missing.size()),
                answer.tail() + "\n" + login.route()))
        : Optional.empty();
  }

  /**
   * Keeps old kernels. By default, any dnf installation removes the oldest kernels over its limit.
   */
  private List<String> keepingKernels(List<String> words) {
    return this == DNF
        ? Stream.concat(words.stream(), Stream.of("--setopt=installonly_limit=0")).toList()
        : words;
  }

  /**
   * After a power cut late in an installation, every package is present but apt refuses to work.
   */
  private Optional<Finding> unfinished(Node node, Job job) {
    if (this != APT || !node.probe(Command.of("test", "-e", PENDING)).ok()) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.drift(job.start("Finish the interrupted installation"))
            .because(Causes.problem("apt was interrupted", job.state(node).tail())));
  }

  private Finding running(Job.State state, String jobName) {
    if (state.quiet().compareTo(LONGEST_SILENCE) < 0) {
      return Finding.waiting(
          tool() + ": " + (state.lastLine().isEmpty() ? "starting" : state.lastLine()));
    }
    return Finding.needsOperator(
        tool() + " has printed nothing for " + state.quiet().toMinutes() + " minutes",
        state.tail(),
        "If another program holds the package lock, stop it. To start again, run: sudo"
            + " systemctl stop strixup-job-"
            + jobName);
  }

  private Command query(List<String> words) {
    List<String> packages = names(words);
    return switch (this) {
      case DNF -> Command.of("rpm", "-q").with(packages);
      case APT ->
          Command.of("dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\\n").with(packages);
    };
  }

  /** Only a line that names a package counts, so a broken database never looks complete. */
  List<String> missing(List<String> packages, Output answer) {
    List<String> lines = answer.stdout().lines().toList();
    return names(packages).stream()
        .filter(name -> lines.stream().noneMatch(line -> showsInstalled(line, name)))
        .toList();
  }

  private static List<String> names(List<String> words) {
    return words.stream().filter(word -> !word.startsWith("--")).toList();
  }

  private boolean showsInstalled(String line, String name) {
    return switch (this) {
      case DNF -> line.startsWith(name) && line.substring(name.length()).matches("-\\d.*");
      case APT -> line.equals(name + " installed");
    };
  }
}
