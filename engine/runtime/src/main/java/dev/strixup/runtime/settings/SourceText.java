package dev.strixup.runtime.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.runtime.BadInput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Decodes a file as editors save it and as browsers paste into it. */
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

  static String decode(byte[] bytes) {
    if (bytes.length > MOST_BYTES) {
      throw new Mistake(1, "the file is larger than 1 MiB", "Check that it is a cluster file.");
    }
    CharBuffer chars = CharBuffer.allocate(bytes.length);
    boolean broken =
        charset(bytes).newDecoder().decode(ByteBuffer.wrap(bytes), chars, true).isError();
    String text =
        chars
            .flip()
            .toString()
            .replaceFirst("^\uFEFF", "")
            .replaceAll("\r\n?", "\n")
            .replaceAll("[\u00A0\u2007\u202F]", " ");
    String[] lines = text.split("\n", -1);
    if (broken) {
      throw new Mistake(lines.length, "the text is neither UTF-8 nor UTF-16", "Save it as UTF-8.");
    }
    for (int index = 0; index < lines.length; index++) {
      check(lines[index], index + 1);
    }
    return text;
  }

  private static void check(String line, int number) {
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

  /** By the byte order mark, or else by the zero byte that UTF-16 puts beside an ASCII letter. */
  private static Charset charset(byte[] bytes) {
    if (bytes.length >= 2 && (bytes[1] == 0 || (bytes[0] == -1 && bytes[1] == -2))) {
      return StandardCharsets.UTF_16LE;
    }
    if (bytes.length >= 2 && (bytes[0] == 0 || (bytes[0] == -2 && bytes[1] == -1))) {
      return StandardCharsets.UTF_16BE;
    }
    return UTF_8;
  }
}
