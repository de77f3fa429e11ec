package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Output;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** One output stream of a remote shell, cut into replies at a marker. */
final class Inbox extends OutputStream {
  /** The buffer size that every stream is guaranteed. */
  private static final int LEAST = 128 << 10;

  private static final int MOST = 4 << 20;

  /** The extra buffer space that all the streams of this process share, beyond their minimum. */
  private static final Semaphore SHARED = new Semaphore(16 << 20);

  /**
   * What came before a marker, and the rest of the marker's line.
   *
   * @param text decoded as UTF-8
   */
  record Reply(String text, String trailer) {}

  /**
   * The received bytes, one per character, so that a UTF-8 sequence split between packets is
   * intact.
   */
  private StringBuilder received = new StringBuilder();

  private int allowed = LEAST;
  private long dropped;
  private int droppedAt;

  private int searched;
  private boolean closed;

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    if (received.length() > allowed) {
      makeRoom();
    }
    received.append(new String(bytes, offset, length, StandardCharsets.ISO_8859_1));
    notifyAll();
  }

  @Override
  public synchronized void close() {
    closed = true;
    giveBack();
    notifyAll();
  }

  /** The next reply, or empty if the stream ends or the wait times out first. */
  synchronized Optional<Reply> next(String marker, Duration limit) {
    long deadlineNanos = System.nanoTime() + limit.toNanos();
    while (true) {
      int start = received.indexOf(marker, searched);
      int end = start < 0 ? -1 : received.indexOf("\n", start);
      if (end >= 0) {
        Reply reply = new Reply(decode(start), received.substring(start + marker.length(), end));
        received = new StringBuilder(received.substring(end + 1));
        dropped = 0;
        giveBack();
        searched = 0;
        return Optional.of(reply);
      }
      searched = start >= 0 ? start : Math.max(0, received.length() - marker.length());
      long left = deadlineNanos - System.nanoTime();
      if (closed || left <= 0) {
        return Optional.empty();
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new ConnectionLost("The wait for a node was interrupted", e);
      }
    }
  }

  synchronized boolean ended() {
    return closed;
  }

  /** The text received since the last reply. */
  synchronized String rest() {
    return decode(received.length());
  }

  /** Takes more of the shared buffer space, or else drops bytes from the middle of the output. */
  private void makeRoom() {
    if (dropped == 0 && !closed && allowed < MOST && SHARED.tryAcquire(allowed)) {
      allowed *= 2;
      return;
    }
    droppedAt = dropped == 0 ? allowed / 4 : droppedAt;
    int end = Math.max(droppedAt, received.length() - allowed / 4);
    dropped += end - droppedAt;
    received.delete(droppedAt, end);
    searched = 0;
  }

  private void giveBack() {
    SHARED.release(allowed - LEAST);
    allowed = LEAST;
  }

  private String decode(int end) {
    return dropped == 0 || end < droppedAt
        ? decode(0, end)
        : decode(0, droppedAt) + Output.CUT + dropped + " bytes]\n" + decode(droppedAt, end);
  }

  private String decode(int start, int end) {
    return new String(received.substring(start, end).getBytes(StandardCharsets.ISO_8859_1), UTF_8);
  }
}
