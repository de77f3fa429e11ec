package dev.strixup.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;

/**
 * Frames on a socket: a kind, a length and that many bytes. One thread reads, and any may write.
 */
final class Wire implements AutoCloseable {
  /** The type of a frame. */
  enum Kind {
    /** The client's first frame: a {@link Request}. */
    REQUEST,
    /** The worker is alive and has received the request. */
    ACCEPTED,
    OUTPUT,
    ERROR,
    /**
     * From the worker, a request for standard input. From the client, the data, which is empty at
     * the end of input.
     */
    INPUT,
    /** The digest of a plan to which the user has agreed. */
    AGREED,
    /** A {@link Bookmark}. */
    BOOKMARK,
    /**
     * The exit code, as one byte. If the connection closes without it, the client runs the command
     * itself.
     */
    EXIT
  }

  /** One frame. */
  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  record Frame(Kind kind, byte[] content) {
    List<String> words() {
      return List.of(new String(content, UTF_8).split("\0", -1));
    }
  }

  private final SocketChannel channel;

  Wire(SocketChannel channel) {
    this.channel = channel;
  }

  /** Sends the words separated by NUL, which no argument, path or variable can contain. */
  void send(Kind kind, List<String> words) throws IOException {
    send(kind, String.join("\0", words).getBytes(UTF_8));
  }

  @SuppressWarnings("EnumOrdinal") // After ACCEPTED, both ends are the same build.
  synchronized void send(Kind kind, byte[] content) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(5 + content.length);
    frame.put((byte) kind.ordinal()).putInt(content.length).put(content).flip();
    while (frame.hasRemaining()) {
      channel.write(frame);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  Frame receive() throws IOException {
    ByteBuffer head = ByteBuffer.wrap(read(5));
    return new Frame(Kind.values()[head.get()], read(head.getInt()));
  }

  boolean open() {
    return channel.isOpen();
  }

  private byte[] read(int length) throws IOException {
    byte[] bytes = new byte[length];
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    while (buffer.hasRemaining()) {
      if (channel.read(buffer) < 0) {
        throw new EOFException();
      }
    }
    return bytes;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
