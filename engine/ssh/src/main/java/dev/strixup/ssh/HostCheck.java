package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.jcraft.jsch.HostKey;
import com.jcraft.jsch.HostKeyRepository;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.UserInfo;
import dev.strixup.api.Command;
import dev.strixup.api.ConnectionLost;
import dev.strixup.api.Problem;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.Optional;

/** Checks a host's key against its known entries, and remembers why it rejected a key. */
final class HostCheck implements HostKeyRepository {
  private final JSch jsch = new JSch();
  private final Endpoint endpoint;
  private final HostKeyRepository known;
  private Optional<Refusal> refusal = Optional.empty();

  HostCheck(Endpoint endpoint) throws JSchException {
    this.endpoint = endpoint;
    jsch.setKnownHosts(new ByteArrayInputStream(KnownHostsFiles.entries(endpoint).getBytes(UTF_8)));
    known = jsch.getHostKeyRepository();
  }

  Optional<Refusal> refusal() {
    return refusal;
  }

  @Override
  public int check(String host, byte[] key) {
    if (known.check(host, key) == OK) {
      return OK;
    }
    try {
      refusal = Optional.of(refuse(new HostKey(host, key)));
    } catch (JSchException e) {
      throw new ConnectionLost(endpoint + " offered a host key of an unknown type", e);
    }
    return NOT_INCLUDED;
  }

  private Refusal refuse(HostKey offered) {
    String evidence = "It offers " + offered.getType() + " " + offered.getFingerPrint(jsch);
    if (Arrays.stream(getHostKey()).anyMatch(entry -> entry.getMarker().isEmpty())) {
      return new Refusal(
          Refusal.Kind.CHANGED_HOST_KEY,
          new Problem(
              "The host key of " + endpoint + " has changed",
              evidence,
              "If the machine was reinstalled, forget the old key with: "
                  + Command.of(
                      "ssh-keygen",
                      "-f",
                      endpoint.knownHostsFiles().get(0),
                      "-R",
                      endpoint.knownAs())
                  + "\nOtherwise someone may be impersonating the node."));
    }
    return new Refusal(
        Refusal.Kind.UNKNOWN_HOST_KEY,
        new Problem(
            "The host key of " + endpoint + " is not known",
            evidence,
            "Compare the fingerprint with the machine's own, then accept it: run strixup on a"
                + " terminal, or log in once with ssh. The key must be kept in a known_hosts file."),
        offered.getType() + " " + offered.getKey());
  }

  @Override
  public HostKey[] getHostKey() {
    return requireNonNullElse(known.getHostKey(), new HostKey[0]);
  }

  @Override
  public HostKey[] getHostKey(String host, String type) {
    return known.getHostKey(host, type);
  }

  @Override
  public String getKnownHostsRepositoryID() {
    return String.join(" ", endpoint.knownHostsFiles());
  }

  @Override
  public void add(HostKey key, UserInfo user) {
    throw new UnsupportedOperationException("Only the user adds host keys");
  }

  @Override
  public void remove(String host, String type) {
    throw new UnsupportedOperationException("Only the user removes host keys");
  }

  @Override
  public void remove(String host, String type, byte[] key) {
    remove(host, type);
  }
}
