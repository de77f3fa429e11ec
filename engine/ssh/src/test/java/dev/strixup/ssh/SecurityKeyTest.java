package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.MessageDigest;
import java.security.interfaces.ECPublicKey;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import org.apache.sshd.common.cipher.ECCurves;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.signature.BuiltinSignatures;
import org.apache.sshd.common.signature.Signature;
import org.apache.sshd.common.util.buffer.Buffer;
import org.apache.sshd.common.util.buffer.ByteArrayBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The agent and its token are simulated, following OpenSSH's PROTOCOL.agent and PROTOCOL.u2f. */
@Timeout(90)
class SecurityKeyTest {
  private static final String TYPE = "sk-ecdsa-sha2-nistp256@openssh.com";
  private static final String APPLICATION = "ssh:";
  private static final byte LIST_KEYS = 11;
  private static final byte[] TOUCHED_FOR_THE_FIRST_TIME = {1, 0, 0, 0, 1};

  @Test
  void aSecurityKeyInTheAgentLogsIn(@TempDir Path folder) throws Exception {
    KeyPair token = KeyUtils.generateKeyPair("ecdsa-sha2-nistp256", 256);
    try (TestServer server = new TestServer(folder);
        ServerSocketChannel agent = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      Files.writeString(
          folder.resolve("authorized_keys"),
          TYPE + " " + Base64.getEncoder().encodeToString(publicKey(token)) + "\n");
      agent.bind(UnixDomainSocketAddress.of(folder.resolve("agent")));
      Background.now(new FutureTask<>(() -> serve(agent, token)));

      try (Connection node =
          ConnectionFactory.SSH.open(
              server.endpoint("IdentityAgent agent"), (kind, subject) -> Optional.empty())) {
        assertThat(node.run(Command.of("true")).ok()).isTrue();
      }
    }
  }

  private static boolean serve(ServerSocketChannel agent, KeyPair token) throws Exception {
    while (agent.isOpen()) {
      try (SocketChannel client = agent.accept()) {
        DataInputStream in = new DataInputStream(Channels.newInputStream(client));
        byte[] answer = answer(new ByteArrayBuffer(in.readNBytes(in.readInt())), token);
        DataOutputStream out = new DataOutputStream(Channels.newOutputStream(client));
        out.writeInt(answer.length);
        out.write(answer);
      }
    }
    return true;
  }

  private static byte[] answer(Buffer request, KeyPair token) throws Exception {
    byte kind = request.getByte();
    Buffer answer = new ByteArrayBuffer();
    answer.putByte((byte) (kind + 1));
    if (kind == LIST_KEYS) {
      answer.putUInt(1);
      answer.putBytes(publicKey(token));
      answer.putString("token");
    } else {
      request.getBytes();
      answer.putBytes(signature(request.getBytes(), token));
    }
    return answer.getCompactData();
  }

  private static byte[] publicKey(KeyPair token) {
    Buffer key = new ByteArrayBuffer();
    key.putString(TYPE);
    key.putString("nistp256");
    key.putBytes(
        ECCurves.encodeECPoint(
            ((ECPublicKey) token.getPublic()).getW(), ECCurves.nistp256.getParameters()));
    key.putString(APPLICATION);
    return key.getCompactData();
  }

  private static byte[] signature(byte[] data, KeyPair token) throws Exception {
    MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    Signature signer = BuiltinSignatures.nistp256.create();
    signer.initSigner(null, token.getPrivate());
    signer.update(null, sha256.digest(APPLICATION.getBytes(UTF_8)));
    signer.update(null, TOUCHED_FOR_THE_FIRST_TIME);
    signer.update(null, sha256.digest(data));
    Buffer signature = new ByteArrayBuffer();
    signature.putString(TYPE);
    signature.putBytes(signer.sign(null));
    signature.putRawBytes(TOUCHED_FOR_THE_FIRST_TIME);
    return signature.getCompactData();
  }
}
