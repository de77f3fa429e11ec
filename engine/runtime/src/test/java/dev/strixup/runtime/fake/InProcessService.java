package dev.strixup.runtime.fake;

import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.stub.StreamObserver;
import org.apache.commons.lang3.function.Failable;

/** Serves a test's own part of Temporal's API, with no socket. */
final class InProcessService implements AutoCloseable {
  private final Server server;
  private final ManagedChannel channel;

  InProcessService(BindableService service) {
    String name = InProcessServerBuilder.generateName();
    server =
        Failable.get(
            () -> InProcessServerBuilder.forName(name).addService(service).build().start());
    channel = InProcessChannelBuilder.forName(name).build();
  }

  static <T> void answer(StreamObserver<T> reply, T response) {
    reply.onNext(response);
    reply.onCompleted();
  }

  ManagedChannel channel() {
    return channel;
  }

  @Override
  public void close() {
    channel.shutdownNow();
    server.shutdownNow();
  }
}
