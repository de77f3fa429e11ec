package dev.strixup.ssh;

import com.jcraft.jsch.AgentConnector;
import com.jcraft.jsch.AgentProxyException;
import com.jcraft.jsch.Buffer;
import com.jcraft.jsch.SSHAgentConnector;
import com.jcraft.jsch.UnixDomainSocketFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** An agent with a time limit. JSch has none, and a forwarded agent freezes with its connection. */
final class ImpatientAgent implements AgentConnector {
  private final AgentConnector agent;

  /** The first request lists the keys. Later ones sign, for which a person may have to confirm. */
  private Duration limit = Duration.ofSeconds(5);

  ImpatientAgent(Path socket) throws AgentProxyException {
    agent = new SSHAgentConnector(new UnixDomainSocketFactory(), socket);
  }

  @Override
  public String getName() {
    return agent.getName();
  }

  @Override
  public boolean isAvailable() {
    return agent.isAvailable();
  }

  @Override
  public void query(Buffer buffer) throws AgentProxyException {
    FutureTask<Boolean> query =
        new FutureTask<>(
            () -> {
              agent.query(buffer);
              return true;
            });
    Thread thread = new Thread(query, "ssh-agent");
    thread.setDaemon(true);
    thread.start();
    try {
      query.get(limit.toMillis(), TimeUnit.MILLISECONDS);
      limit = Duration.ofSeconds(25);
    } catch (ExecutionException | TimeoutException e) {
      throw new AgentProxyException("The agent does not answer", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AgentProxyException("Interrupted", e);
    } finally {
      query.cancel(true);
    }
  }
}
