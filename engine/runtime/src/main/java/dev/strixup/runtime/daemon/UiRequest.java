package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The request line and headers of a request for the UI. They are checked because the owner's
 * browser also sends requests on behalf of other sites, and the UI itself would answer a site that
 * points its own name at 127.0.0.1.
 */
record UiRequest(List<String> lines) {
  private static final int LONGEST_HEAD = 256 << 10;
  private static final Pattern LOOPBACK_HOST =
      Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?");
  private static final Pattern PAGE = Pattern.compile("GET /(namespaces/\\S*)? HTTP/1\\.1");
  private static final String REFUSAL =
      """
      HTTP/1.1 403 Forbidden\r
      Content-Type: text/plain\r
      Connection: close\r
      \r
      This UI answers only at 127.0.0.1 or localhost, and only to its own pages.
      """;

  /** Connects the client to the UI for one request, if that request is allowed. */
  static SocketChannel forward(SocketChannel client, UnixSocket ui) throws IOException {
    UiRequest request = read(client.socket().getInputStream());
    if (!request.allowed()) {
      client.write(ISO_8859_1.encode(REFUSAL));
      throw new IOException("The request is not allowed");
    }
    SocketChannel server = ui.connect();
    try {
      server.write(request.asOnlyRequest());
      return server;
    } catch (IOException e) {
      server.close();
      throw e;
    }
  }

  /** Reads the request line and the headers, and leaves the body unread. */
  static UiRequest read(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = in.read();
      if (next < 0 || head.length() == LONGEST_HEAD) {
        throw new IOException("This is not an HTTP request");
      }
      head.append((char) next);
    }
    return new UiRequest(head.toString().lines().filter(line -> !line.isEmpty()).toList());
  }

  boolean allowed() {
    String host = header("Host");
    return LOOPBACK_HOST.matcher(host).matches()
        && Set.of("", "http://" + host).contains(header("Origin"))
        && (Set.of("", "none", "same-origin").contains(header("Sec-Fetch-Site")) || followsLink());
  }

  /**
   * Following a link is allowed, because it opens the UI in a tab that the linking page cannot
   * read.
   */
  private boolean followsLink() {
    return PAGE.matcher(lines.get(0)).matches() && header("Sec-Fetch-Dest").equals("document");
  }

  /**
   * Asks the UI to close the connection after its answer, so that no later request escapes the
   * check.
   */
  private ByteBuffer asOnlyRequest() {
    return ISO_8859_1.encode(
        lines.stream()
            .filter(line -> !isHeader(line, "Connection"))
            .collect(joining("\r\n", "", "\r\nConnection: close\r\n\r\n")));
  }

  private String header(String name) {
    return lines.stream()
        .filter(line -> isHeader(line, name))
        .map(line -> line.substring(name.length() + 1).strip())
        .collect(joining(","));
  }

  private static boolean isHeader(String line, String name) {
    return line.regionMatches(true, 0, name + ":", 0, name.length() + 1);
  }
}
