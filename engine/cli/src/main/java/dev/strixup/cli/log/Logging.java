package dev.strixup.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.trust.Secrets;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends all logging to the state folder. It is set up in code, which starts faster than XML. */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final String FILE = "strixup.log";

  public Logging() {}

  /**
   * Sets the log file, and redirects to it whatever libraries and bundles print, so that the user
   * sees only the command's output.
   */
  public static void direct(Home home, String name) {
    System.setProperty(FILE, home.state().resolve("logs").resolve(name + ".log").toString());
    PrintStream stray =
        new PrintStream(
            new LineSink(line -> LoggerFactory.getLogger("output").warn("{}", line)), true, UTF_8);
    System.setOut(stray);
    System.setErr(stray);
  }

  public static String file() {
    return System.getProperty(FILE, "the state folder's logs");
  }

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    ch.qos.logback.classic.Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    String file = System.getProperty(FILE);
    root.setLevel(file == null ? Level.OFF : Level.WARN);
    if (file != null && hasFolder(Path.of(file))) {
      context
          .getLogger("dev.strixup")
          .setLevel(file.endsWith("worker.log") ? Level.INFO : Level.WARN);
      root.addAppender(appender(context, file));
    }
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Creates the log folder as private, because Logback would make it world-readable. */
  private static boolean hasFolder(Path file) {
    try {
      PrivateFiles.folder(requireNonNull(file.getParent()));
      return true;
    } catch (UncheckedIOException namedByTheCommand) {
      return false;
    }
  }

  private static RollingFileAppender<ILoggingEvent> appender(LoggerContext context, String file) {
    PatternLayoutEncoder encoder =
        new PatternLayoutEncoder() {
          @Override
          public byte[] encode(ILoggingEvent event) {
            return Secrets.redactAny(getLayout().doLayout(event)).getBytes(UTF_8);
          }
        };
    encoder.setContext(context);
    encoder.setPattern("%date %-5level %logger{0}: %message%n");
    encoder.start();
    RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
    appender.setContext(context);
    appender.setFile(file);
    appender.setEncoder(encoder);
    FixedWindowRollingPolicy rolling = new FixedWindowRollingPolicy();
    rolling.setContext(context);
    rolling.setParent(appender);
    rolling.setFileNamePattern(file.replace("%", "\\%") + ".%i");
    rolling.setMaxIndex(1);
    rolling.start();
    SizeBasedTriggeringPolicy<ILoggingEvent> tenMegabytes = new SizeBasedTriggeringPolicy<>();
    tenMegabytes.start();
    appender.setRollingPolicy(rolling);
    appender.setTriggeringPolicy(tenMegabytes);
    appender.start();
    return appender;
  }
}
