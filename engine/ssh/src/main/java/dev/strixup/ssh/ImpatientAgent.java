package dev.strixup.ssh;

import com.jcraft.jsch.Buffer;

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
