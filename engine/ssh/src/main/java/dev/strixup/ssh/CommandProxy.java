package dev.strixup.ssh;

import java.io.File;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A connection through a program's standard streams, as with OpenSSH's ProxyCommand. */
final class CommandProxy {
  private final Process process;
  private final Future<String> complaints;

  CommandProxy(Endpoint endpoint, Credentials credentials) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(endpoint.proxyCommand()).directory(new File(endpoint.folder()));
    builder.environment().remove(Endpoint.USUAL_AGENT);
    credentials
        .find(Credentials.Kind.AGENT_SOCKET, "")
        .ifPresent(socket -> builder.environment().put(Endpoint.USUAL_AGENT, socket));
    process = builder.start();
    complaints = LocalProgram.drain(process.getErrorStream());
  }

  /** What the program printed on standard error, once it has ended. */
  String complaints() {
    try {
      return complaints.get(1, TimeUnit.SECONDS).strip();
    } catch (ExecutionException | TimeoutException e) {
      return "";
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return "";
    }
  }

  WatchedTransport transport(Runnable cut) {
    return new WatchedTransport(process.getInputStream(), process.getOutputStream(), cut);
  }

  void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    // Kill through the handle, which leaves standard error open so that the last output can be
    // read.
    process.toHandle().destroyForcibly();
  }
}
