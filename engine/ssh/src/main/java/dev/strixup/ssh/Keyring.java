package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.AgentIdentityRepository;
import com.jcraft.jsch.AgentProxyException;
import com.jcraft.jsch.Identity;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The keys to offer a host, in OpenSSH's order: the agent's, then the files'. */
final class Keyring {
  private static final Logger LOG = LoggerFactory.getLogger(Keyring.class);

  private final List<Identity> usable = new ArrayList<>();
  private final List<String> locked = new ArrayList<>();

  Keyring(Endpoint endpoint, Credentials credentials) {
    List<Identity> inFiles = new ArrayList<>();
    Set<String> named = new HashSet<>();
    for (String file : endpoint.identityFiles()) {
      publicKey(file).ifPresent(named::add);
      for (Identity key : read(file, endpoint.certificateFiles())) {
        blob(key).ifPresent(named::add);
        if (unlock(key, credentials.find(Credentials.Kind.PASSPHRASE, file))) {
          inFiles.add(key);
        } else if (!locked.contains(file)) {
          locked.add(file);
        }
      }
    }
    Predicate<Identity> isNamed = key -> blob(key).filter(named::contains).isPresent();
    List<Identity> inAgent = agent(endpoint, credentials);
    inAgent.stream().filter(isNamed).forEach(usable::add);
    if (!endpoint.identitiesOnly()) {
      inAgent.stream().filter(isNamed.negate()).forEach(usable::add);
    }
    usable.addAll(inFiles);
  }

  /** Key files that need a passphrase which is not available. */
  List<String> locked() {
    return locked;
  }

  List<String> names() {
    return usable.stream().map(Identity::getName).distinct().toList();
  }

  void offerTo(JSch jsch) throws JSchException {
    for (Identity key : usable) {
      jsch.addIdentity(key, null);
    }
  }

  private static List<Identity> read(String file, List<String> certificates) {
    List<Identity> keys = new ArrayList<>();
    if (Files.isRegularFile(Path.of(file))) {
      Stream.concat(certificates.stream(), Stream.of(file + "-cert.pub"))
          .filter(certificate -> Files.isRegularFile(Path.of(certificate)))
          .forEach(certificate -> keys.addAll(load(file, certificate)));
      keys.addAll(load(file, null));
    }
    return keys;
  }

  private static List<Identity> load(String file, @Nullable String certificate) {
    try {
      JSch reader = new JSch();
      reader.addIdentity(file, certificate, null);
      return reader.getIdentityRepository().getIdentities();
    } catch (JSchException e) {
      LOG.info("Skipping the key {}: {}", file, e.getMessage());
      return List.of();
    }
  }

  private static boolean unlock(Identity key, Optional<String> passphrase) {
    try {
      return !key.isEncrypted()
          || (passphrase.isPresent() && key.setPassphrase(passphrase.get().getBytes(UTF_8)));
    } catch (JSchException wrongPassphrase) {
      return false;
    }
  }

  private static List<Identity> agent(Endpoint endpoint, Credentials credentials) {
    String socket =
        endpoint.identityAgent().equals(Endpoint.USUAL_AGENT)
            ? credentials.find(Credentials.Kind.AGENT_SOCKET, "").orElse("")
            : endpoint.identityAgent();

    if (socket.isEmpty() || !credentials.loggedIn()) {
      return List.of();
    }
    try {
      return new AgentIdentityRepository(new ImpatientAgent(Path.of(socket))).getIdentities();
    } catch (AgentProxyException e) {
      LOG.info("No agent answers at {}: {}", socket, e.getMessage());
      return List.of();
    }
  }

  private static Optional<String> blob(Identity key) {
    return Optional.ofNullable(key.getPublicKeyBlob()).map(Base64.getEncoder()::encodeToString);
  }

  /** An identity file may be a public key alone, to pick one of the agent's keys. */
  private static Optional<String> publicKey(String file) {
    try {
      String text = Files.readString(Path.of(file.endsWith(".pub") ? file : file + ".pub"));
      return Arrays.stream(text.strip().split("\\s+")).skip(1).findFirst();
    } catch (IOException absent) {
      return Optional.empty();
    }
  }
}
