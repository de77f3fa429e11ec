package dev.strixup.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The process that sent a command, as the worker sees it. Anything sent to it after it has
 * disconnected is discarded.
 */
public final class CallingProcess {
  private static final byte[] NOTHING = {};

  private final Wire wire;
  private final BlockingQueue<byte[]> input = new LinkedBlockingQueue<>();

  CallingProcess(Wire wire) {
    this.wire = wire;
  }

  /** Receives the caller's input until it disconnects, for example on Ctrl-C. */
  void listen() {
    try (wire) {
      while (true) {
        input.add(wire.receive().content());
      }
    } catch (IOException gone) {
      input.add(NOTHING);
    }
  }

  public boolean present() {
    return wire.open();
  }

  /** Closes the connection, which makes the caller run the command in its own process. */
  public void dismiss() {
    wire.close();
  }

  public PrintStream out() {
    return printer(Wire.Kind.OUTPUT);
  }

  public PrintStream err() {
    return printer(Wire.Kind.ERROR);
  }

  /**
   * Returns the caller's standard input. Data is requested from the caller only when the stream is
   * read.
   */
  public InputStream in() {
    return new InputStream() {
      private InputStream received = nullInputStream();

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (received.available() == 0) {
          received = new ByteArrayInputStream(askForInput());
        }
        return received.read(bytes, offset, length);
      }
    };
  }

  public void agreed(String digest) {
    tell(Wire.Kind.AGREED, List.of(digest));
  }

  public void mark(Bookmark bookmark) {
    tell(Wire.Kind.BOOKMARK, bookmark.words());
  }

  private void tell(Wire.Kind kind, List<String> words) {
    try {
      wire.send(kind, words);
    } catch (IOException gone) {
      dismiss();
    }
  }

  private byte[] askForInput() {
    try {
      wire.send(Wire.Kind.INPUT, NOTHING);
      return input.take();
    } catch (IOException gone) {
      return NOTHING;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return NOTHING;
    }
  }

  private PrintStream printer(Wire.Kind kind) {
    OutputStream frames =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            wire.send(kind, Arrays.copyOfRange(bytes, offset, offset + length));
          }
        };
    return new PrintStream(frames, true, UTF_8);
  }
}
