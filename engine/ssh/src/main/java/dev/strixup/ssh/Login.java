package dev.strixup.ssh;

import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.IdentityRepository;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.JSchHostKeyException;
import com.jcraft.jsch.Session;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;

/** One authenticated SSH session. This class also explains why a login failed. */
final class Login implements AutoCloseable {
  private static final int CONNECT_MILLIS = 5_000;
  private static final Duration HANDSHAKE = Duration.ofSeconds(30);

  /** JSch offers only the key types that it lists, even though the agent does the signing. */
  private static final String SECURITY_KEYS =
      ",sk-ssh-ed25519@openssh.com,sk-ssh-ed25519-cert-v01@openssh.com"
          + ",sk-ecdsa-sha2-nistp256@openssh.com,sk-ecdsa-sha2-nistp256-cert-v01@openssh.com";

  private final Endpoint endpoint;
  private final Session session;
  private final HostCheck hostCheck;
  private final Keyring keys;
  private final Optional<CommandProxy> proxy;
  private final Socket socket = new Socket();
  private final Banner banner = new Banner();
  private volatile Optional<WatchedTransport> watched = Optional.empty();

  private Login(Endpoint endpoint, Credentials credentials) throws JSchException, IOException {
    this.endpoint = endpoint;
    hostCheck = new HostCheck(endpoint);
    keys = new Keyring(endpoint, credentials);
    JSch jsch =
        new JSch() {
          /** JSch asks for the keys once the host has shown its usual banner, if it has one. */
          @Override
          public synchronized IdentityRepository getIdentityRepository() {
            banner.keysFollow();
            return super.getIdentityRepository();
          }
        };
    keys.offerTo(jsch);
    session = jsch.getSession(endpoint.user(), endpoint.host(), endpoint.port());
    proxy =
        endpoint.proxyCommand().isEmpty()
            ? Optional.empty()
            : Optional.of(new CommandProxy(endpoint, credentials));
  }

  static Login open(Endpoint endpoint, Credentials credentials) {
    Login login;
    try {
      login = new Login(endpoint, credentials);
    } catch (JSchException | IOException e) {
      throw new ConnectionLost("Cannot reach " + endpoint + ": " + e.getMessage(), e);
    }
    Future<?> watchdog = Background.after(HANDSHAKE, login::cut);
    try {
      login.connect();
      return login;
    } catch (JSchException | IOException e) {
      login.close();
      throw login.explain(e);
    } finally {
      watchdog.cancel(false);
    }
  }

  private void connect() throws JSchException, IOException {
    session.setHostKeyRepository(hostCheck);
    session.setHostKeyAlias(endpoint.knownAs());
    session.setConfig("StrictHostKeyChecking", "yes");
    session.setConfig("PreferredAuthentications", "publickey");
    session.setConfig(
        "PubkeyAcceptedAlgorithms", session.getConfig("PubkeyAcceptedAlgorithms") + SECURITY_KEYS);
    session.setUserInfo(banner);
    session.setDaemonThread(true);
    WatchedTransport transport = proxy.isPresent() ? proxy.get().transport(this::cut) : dial();
    watched = Optional.of(transport);
    session.setProxy(transport);
    session.connect();
  }

  private WatchedTransport dial() throws IOException {
    socket.setTcpNoDelay(true);
    socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), CONNECT_MILLIS);
    return new WatchedTransport(socket.getInputStream(), socket.getOutputStream(), this::cut);
  }

  private RuntimeException explain(Exception failure) {
    if (hostCheck.refusal().isPresent()) {
      return hostCheck.refusal().get();
    }
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof JSchHostKeyException) {
      return new Refusal(
          Refusal.Kind.CHANGED_HOST_KEY,
          new Problem(
              "The host key of " + endpoint + " is not trusted",
              message,
              "Check its certificate, and the @revoked and @cert-authority lines of known_hosts."));
    }
    String opening = watched.map(WatchedTransport::firstLine).orElse("");
    if (opening.equals("Not allowed at this time") || opening.equals("Exceeded MaxStartups")) {
      return new Refusal(
          Refusal.Kind.TURNED_AWAY,
          new Problem(
              "sshd on " + endpoint + " is temporarily refusing connections from this machine",
              opening,
              "It does this for up to 10 minutes after failed logins (PerSourcePenalties), and"
                  + " while too many logins are pending (MaxStartups). Stop whatever makes them,"
                  + " and wait."));
    }
    if (banner.text().contains("System is booting up")) {
      return new Refusal(
          Refusal.Kind.STARTING,
          new Problem(
              endpoint + " is still booting, and does not allow logins yet",
              banner.text(),
              "Wait. If this continues, check the node's console for what delays the boot."));
    }
    // sshd hangs up when PAM refuses the account, which JSch reports as a refused key.
    if (banner.afterKeys() && watched.filter(WatchedTransport::hungUp).isPresent()) {
      return banner.text().contains("System is going down")
          ? new ConnectionLost("Cannot reach " + endpoint + ": it is shutting down", failure)
          : AccountFault.barred(banner.text(), endpoint);
    }
    if (message.startsWith("Auth ") || message.contains("Too many authentication failures")) {
      return keyRefused(message);
    }
    String cause =
        failure instanceof UnknownHostException
            ? "no such host name"
            : proxy.map(CommandProxy::complaints).filter(text -> !text.isEmpty()).orElse(message);
    return new ConnectionLost("Cannot reach " + endpoint + ": " + cause, failure);
  }

  private Refusal keyRefused(String message) {
    if (!keys.locked().isEmpty()) {
      String file = keys.locked().get(0);
      return new Refusal(
          Refusal.Kind.KEY_LOCKED,
          new Problem(
              "The key " + file + " needs its passphrase to log in to " + endpoint,
              "",
              "Add the key to your agent with ssh-add, or run strixup on a terminal to enter the"
                  + " passphrase."),
          file);
    }
    String offered = keys.names().isEmpty() ? "none was found" : String.join(", ", keys.names());
    return new Refusal(
        Refusal.Kind.KEY_REFUSED,
        new Problem(
            endpoint + " refused the SSH key",
            "Keys offered: " + offered + "\n" + message,
            "Check the user name, and install your key with ssh-copy-id or strixup init. If the key is there, the account may be locked: sshd's journal on the node says so."));
  }

  ChannelExec exec(String commandLine) throws JSchException {
    ChannelExec channel = (ChannelExec) session.openChannel("exec");
    channel.setCommand(commandLine);
    return channel;
  }

  Endpoint endpoint() {
    return endpoint;
  }

  boolean connected() {
    return session.isConnected();
  }

  /** The time since the host last sent a byte. */
  Duration silence() {
    return watched.map(WatchedTransport::silence).orElse(Duration.ZERO);
  }

  /** Sends a keepalive request to the host. */
  void nudge() {
    try {
      session.sendKeepAliveMsg();
    } catch (Exception e) {
      cut();
    }
  }

  /** Breaks the transport, which wakes every thread that is blocked on it. */
  void cut() {
    proxy.ifPresent(CommandProxy::close);
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    cut();
    session.disconnect();
  }
}
