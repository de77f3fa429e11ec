package dev.strixup.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.trust.Secrets;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The user's terminal. It removes secrets and control characters from text that comes from nodes.
 */
public final class Terminal {
  /** Control characters, other than line ends, tabs and this class's own colours. */
  private static final Pattern UNSAFE =
      Pattern.compile("\u001B\\[[0-9;?]*[A-Za-z]|[\\p{Cc}&&[^\\n\\t]]");

  /** Private-use characters represent colours until the text has been sanitised. */
  private static final char FIRST_STYLE = '\uE000';

  /** A text style. */
  public enum Style {
    PLAIN("0"),
    BOLD("1"),
    FAINT("2"),
    RED("31"),
    GREEN("32"),
    YELLOW("33");

    private final String code;

    Style(String code) {
      this.code = code;
    }

    public String on(String text) {
      return mark() + text + PLAIN.mark();
    }

    @SuppressWarnings("EnumOrdinal") // The mark never leaves this process.
    private String mark() {
      return String.valueOf((char) (FIRST_STYLE + ordinal()));
    }
  }

  /**
   * What the launcher detected about the standard streams.
   *
   * @param columns 0 if standard output is not a terminal
   */
  public record Screen(int rows, int columns, boolean keyboard, boolean colour) {
    public static final Screen NONE = new Screen(0, 0, false, false);
  }

  private final PrintStream out;
  private final PrintStream err;
  private final BufferedReader in;
  private final Screen screen;
  private final Set<String> declined = new HashSet<>();
  private final Supplier<@Nullable Console> console;
  private final List<Secrets> secrets = new CopyOnWriteArrayList<>();
  private boolean json;
  private boolean verbose;
  private int liveLines;

  public Terminal(InputStream in, PrintStream out, PrintStream err, Screen screen) {
    this(in, out, err, screen, System::console);
  }

  /** Creates a terminal. {@code console} is called only when the user has to type a secret. */
  public Terminal(
      InputStream in,
      PrintStream out,
      PrintStream err,
      Screen screen,
      Supplier<@Nullable Console> console) {
    this.console = console;
    this.in = new BufferedReader(new InputStreamReader(in, UTF_8));
    this.out = out;
    this.err = err;
    this.screen = screen;
  }

  /** Switches to JSON: standard output then carries one object and nothing else. */
  public void useJson() {
    json = true;
  }

  /** Whether a run is also shown with the steps that had nothing to do, and all their notes. */
  public boolean verbose() {
    return verbose;
  }

  public void verbose(boolean wanted) {
    verbose = wanted;
  }

  /** Redacts these secrets in all later output. */
  public void blank(Secrets more) {
    secrets.add(more);
  }

  public boolean keyboard() {
    return screen.keyboard();
  }

  public boolean colour() {
    return screen.colour();
  }

  /** For help, which picocli writes itself. */
  public PrintWriter out() {
    return new PrintWriter(out, true, UTF_8);
  }

  public PrintWriter err() {
    return new PrintWriter(err, true, UTF_8);
  }

  public boolean live() {
    return screen.columns() > 0 && !json;
  }

  /** Whether standard output is a pipe that has been closed. */
  public boolean readerGone() {
    return out.checkError();
  }

  /** The screen's width, or 0 if the output is not a terminal. */
  public int width() {
    return screen.columns();
  }

  /** How many lines {@link #redraw} can show. */
  public int height() {
    return Math.max(1, screen.rows() - 2);
  }

  /** A line of the human output, wrapped on a screen; nothing with {@code --json}. */
  public void line(String text) {
    lines(List.of(text));
  }

  /** Prints several lines of human output. A table's rows are fitted together. */
  public synchronized void lines(List<String> lines) {
    fitted(lines).forEach(this::print);
  }

  /** Output that is never wrapped, such as a log or a file's text. */
  public synchronized void verbatim(String text) {
    print(safe(text));
  }

  /**
   * Returns the lines as the screen would show them. Secrets are redacted first, because one that
   * is split by wrapping would not be found.
   */
  public List<String> fitted(List<String> lines) {
    return Layout.fit(lines.stream().map(this::safe).toList(), width());
  }

  /**
   * Prints text that the user must read before a question. With {@code --json}, it goes to standard
   * error.
   */
  public void tell(String text) {
    if (json) {
      note(text);
    } else {
      line(text);
    }
  }

  /** Like {@link #tell(String)}, for lines that belong together, such as a table's rows. */
  public void tell(List<String> lines) {
    if (json) {
      lines.forEach(this::note);
    } else {
      lines(lines);
    }
  }

  /** A line on standard error. */
  public synchronized void note(String text) {
    eraseLive();
    fitted(List.of(text)).forEach(line -> err.println(styled(line)));
  }

  /** The JSON output; nothing without {@code --json}. */
  public synchronized void object(Object value) {
    if (json) {
      out.println(JsonOutput.of(value, this::redact));
    }
  }

  /** Replaces the lines at the foot of the screen. */
  public synchronized void redraw(List<String> lines) {
    if (live()) {
      StringBuilder frame = new StringBuilder(liveLines == 0 ? "" : "\u001B[" + liveLines + "F");
      List<String> shown = lines.subList(Math.max(0, lines.size() - height()), lines.size());
      // Without wrapping, a line takes one row whatever its length and the window's width.
      frame.append("\u001B[?7l");
      // Erase each row before writing it. Erasing afterwards would remove the last character of a
      // full row.
      shown.forEach(
          line ->
              frame
                  .append("\u001B[K")
                  .append(styled(cut(safe(line).replace('\n', ' '))))
                  .append('\n'));
      out.print(frame.append("\u001B[?7h\u001B[J"));
      out.flush();
      liveLines = shown.size();
    }
  }

  /** Asks a question, and returns the answer, or empty at the end of input. */
  public Optional<String> ask(String question) {
    err.print(styled(String.join("\n", fitted(List.of(question)))) + " ");
    err.flush();
    try {
      Optional<String> answer = Optional.ofNullable(in.readLine()).map(String::strip);
      if (answer.isEmpty() || !keyboard()) {
        err.println();
      }
      return answer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asks before a change; a script may answer on standard input. */
  public void confirm(String question) {
    String answer =
        ask(question + " [y/N]")
            .orElseThrow(
                () ->
                    new BadInput(
                        "Cannot ask for confirmation, so nothing was changed",
                        "Add --yes to go ahead."));
    if (!isYes(answer)) {
      throw new CannotContinue("You did not agree, so nothing was changed", "", "");
    }
  }

  /**
   * Asks a person at the keyboard, and always returns false in a script. A question that was
   * declined is not asked again.
   */
  public boolean agrees(String question) {
    boolean agreed =
        keyboard()
            && !declined.contains(question)
            && ask(question + " [y/N]").filter(Terminal::isYes).isPresent();
    if (!agreed) {
      declined.add(question);
    }
    return agreed;
  }

  public static boolean isYes(String answer) {
    return answer.equalsIgnoreCase("y") || answer.equalsIgnoreCase("yes");
  }

  public Optional<String> askSecret(String question) {
    return Optional.ofNullable(keyboard() && screen.columns() > 0 ? console.get() : null)
        .map(keys -> keys.readPassword("%s ", render(question)))
        .map(String::new)
        .filter(answer -> !answer.isEmpty());
  }

  private String cut(String line) {
    return Layout.width(line) <= width()
        ? line
        : Layout.start(line, width() - 3) + "..." + Style.PLAIN.mark();
  }

  private void eraseLive() {
    if (liveLines > 0) {
      out.print("\u001B[" + liveLines + "F\u001B[J");
      out.flush();
      liveLines = 0;
    }
  }

  private String redact(String text) {
    String safe = text;
    for (Secrets each : secrets) {
      safe = each.redact(safe);
    }
    return safe;
  }

  private String safe(String text) {
    return UNSAFE.matcher(redact(text)).replaceAll("");
  }

  private void print(String safe) {
    if (!json) {
      eraseLive();
      out.println(styled(safe));
    }
  }

  private String render(String text) {
    return styled(safe(text));
  }

  private String styled(String text) {
    String safe = Layout.unmarked(text);
    for (Style style : Style.values()) {
      safe = safe.replace(style.mark(), screen.colour() ? "\u001B[" + style.code + "m" : "");
    }
    return safe;
  }
}
