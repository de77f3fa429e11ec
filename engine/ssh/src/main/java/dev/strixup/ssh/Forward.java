package dev.strixup.ssh;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One TCP connection that a node makes on this machine's behalf, through its {@link Relay}. */
public final class Forward implements AutoCloseable {
  /** The maximum number of bytes in transit or waiting to be read, in each direction. */
  private static final int WINDOW = 128 << 10;

  private static final int OPEN_SECONDS = 15;

  private final Relay relay;
  private final int number;
  private final CompletableFuture<Boolean> opened = new CompletableFuture<>();
  private final ByteArrayOutputStream received = new ByteArrayOutputStream();
  private int granted = WINDOW;
  private boolean ended;

  Forward(Relay relay, int number) {
    this.relay = relay;
    this.number = number;
  }

  boolean awaitOpen() {
    return opened.completeOnTimeout(false, OPEN_SECONDS, TimeUnit.SECONDS).join();
  }

  synchronized void receive(Relay.Kind kind, byte[] payload) {
    switch (kind) {
      case OPEN -> opened.complete(true);
      case DATA -> received.writeBytes(payload);
      case GRANT -> granted += ByteBuffer.wrap(payload).getInt();
      case READY, END, CLOSE -> {
        ended = true;
        opened.complete(false);
      }
    }
    notifyAll();
  }

  /** Passes data both ways, and returns when the node's side has ended. */
  public void carry(InputStream source, OutputStream sink) throws IOException {
    Background.now(() -> upload(source));
    grant(WINDOW);
    for (byte[] data = awaitData(); data.length > 0; data = awaitData()) {
      sink.write(data);
      grant(data.length);
    }
  }

  private void upload(InputStream source) {
    byte[] buffer = new byte[Relay.CHUNK];
    try {
      for (int count = source.read(buffer); count >= 0; count = source.read(buffer)) {
        if (!awaitRoom(count)) {
          return;
        }
        relay.send(Relay.Kind.DATA, number, Arrays.copyOf(buffer, count));
      }
      relay.send(Relay.Kind.END, number, new byte[0]);
    } catch (IOException clientLeft) {
      close();
    }
  }

  private void grant(int bytes) {
    relay.send(Relay.Kind.GRANT, number, ByteBuffer.allocate(Integer.BYTES).putInt(bytes).array());
  }

  /** Returns an empty array once the connection has ended and all its data has been taken. */
  private synchronized byte[] awaitData() throws InterruptedIOException {
    while (received.size() == 0 && !ended) {
      pause();
    }
    byte[] data = received.toByteArray();
    received.reset();
    return data;
  }

  /** Returns false if the connection has ended. */
  private synchronized boolean awaitRoom(int bytes) throws InterruptedIOException {
    while (granted < bytes && !ended) {
      pause();
    }
    granted -= bytes;
    return !ended;
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private synchronized void pause() throws InterruptedIOException {
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public void close() {
    receive(Relay.Kind.CLOSE, new byte[0]);
    relay.close(number);
  }
}
