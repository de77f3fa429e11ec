package dev.strixup.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.function.Consumer;

/** A stream that passes each line written to it to a consumer. */
public final class LineSink extends OutputStream {
  private final Consumer<String> reader;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  public LineSink(Consumer<String> reader) {
    this.reader = reader;
  }

  @Override
  public synchronized void write(int value) {
    if (value == '\n') {
      String text = line.toString(UTF_8);
      line.reset();
      reader.accept(text);
    } else {
      line.write(value);
    }
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    for (int index = offset; index < offset + length; index++) {
      write(bytes[index]);
    }
  }

  @Override
  public synchronized void close() {
    if (line.size() > 0) {
      write('\n');
    }
  }
}
