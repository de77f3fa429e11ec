package dev.strixup.runtime.settings;

import dev.strixup.runtime.BadInput;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Decodes a cluster file, allowing for the encodings that editors use and for text pasted from a
 * browser.
 */
public final class SourceText {
  public static final int MOST_BYTES = 1 << 20;

  /** The YAML scanner's time grows with the square of a line's length. */
  private static final int LONGEST_LINE = 16_384;

  private SourceText() {}

  public static String read(Path file) {
    try (InputStream stream = Files.newInputStream(file)) {
      return decode(stream.readNBytes(MOST_BYTES + 1));
    } catch (NoSuchFileException e) {
      throw new BadInput(
          "There is no file " + file,
          "Name a cluster file, or write one with: strixup init HOST...");
    } catch (IOException e) {
      String cause =
          Files.isDirectory(file)
              ? "it is a folder"
              : e instanceof AccessDeniedException ? "permission denied" : e.getMessage();
      throw new BadInput("Cannot read " + file + ": " + cause, "Name a readable cluster file.");
    }
  }

  private static String decode(byte[] bytes) throws IOException {
    if (bytes.length > MOST_BYTES) {
      throw new Mistake(1, "the file is larger than 1 MiB", "Check that it is a cluster file.");
    }
    StringWriter decoded = new StringWriter();
    UnicodeReader reader = new UnicodeReader(new ByteArrayInputStream(bytes));
    try {
      reader.transferTo(decoded);
    } catch (CharacterCodingException e) {
      // The exception has no position, but a lenient decoding marks the place.
      String marked = new String(bytes, Charset.forName(reader.getEncoding()));
      throw wrongEncoding((int) marked.substring(0, marked.indexOf('\uFFFD') + 1).lines().count());
    }
    String text = withPlainSpaces(decoded.toString().replaceAll("\r\n?", "\n"));
    String[] lines = text.split("\n", -1);
    for (int index = 0; index < lines.length; index++) {
      check(lines[index], index + 1);
    }
    return text;
  }

  /** Text that was pasted from a web page has no-break spaces. */
  static String withPlainSpaces(String text) {
    return text.replaceAll("[\u00A0\u2007\u202F]", " ");
  }

  private static void check(String line, int number) {
    if (line.contains("\0")) {
      throw wrongEncoding(number);
    }
    if (line.length() > LONGEST_LINE) {
      throw new Mistake(
          number, "the line is longer than " + LONGEST_LINE + " characters", "Shorten it.");
    }
    for (int index = 0; index < line.length(); index++) {
      char each = line.charAt(index);
      if ((Character.isISOControl(each) && each != '\t') || each >= 0xFFFE) {
        throw new Mistake(
            number,
            "the line holds the control character U+%04X".formatted((int) each),
            "Type the line again.");
      }
    }
  }

  private static Mistake wrongEncoding(int line) {
    return new Mistake(
        line, "the text is neither UTF-8 nor UTF-16 with a byte order mark", "Save it as UTF-8.");
  }
}
