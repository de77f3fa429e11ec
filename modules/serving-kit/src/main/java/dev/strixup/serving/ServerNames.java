package dev.strixup.serving;

import dev.strixup.api.Scope;
import dev.strixup.containers.PortFilter;
import dev.strixup.containers.UserService;
import java.util.Optional;

/**
 * The names and numbers that one model server takes on a node: its unit, container, folder, shared
 * memory, port filter, ports and jobs. Servers with different indexes share none of them.
 *
 * @param engine the module's name, which is also its section in the cluster file
 * @param group the engine's own group id, by which its {@link PortFilter} recognises its sockets
 * @param index its {@link Scope#number}, or 0 for the only server of a cluster
 */
public record ServerNames(String engine, int group, int index) {
  private static final int FIRST_PORT = 29400;
  private static final int NUMBERS_PER_SERVER = 10;

  /** The names of a cluster's first server. */
  public static ServerNames first(String engine, int group) {
    return new ServerNames(engine, group, 0);
  }

  /**
   * Returns the names of this engine's server for one entry of {@code models}, or of the first
   * server if there is no scope.
   */
  public ServerNames in(Optional<Scope> scope) {
    return new ServerNames(engine, group, scope.map(Scope::number).orElse(0));
  }

  public UserService unit() {
    return new UserService(numbered(engine));
  }

  public PortFilter filter() {
    return new PortFilter(unit(), group + NUMBERS_PER_SERVER * index);
  }

  /** The name of the Unix socket at which the server answers the gateway. */
  public String socket() {
    return numbered(engine) + ".sock";
  }

  /** That socket's path, as the server's container sees it. */
  public String socketInside() {
    return "/run/strixup/sockets/" + socket();
  }

  /** The fabric port on which the head's supervisor waits for the other supervisors. */
  public int supervisorPort() {
    return port(0);
  }

  /** Returns a port on the fabric. The engine may use offsets 1 to 9. */
  public int port(int offset) {
    return FIRST_PORT + NUMBERS_PER_SERVER * index + offset;
  }

  /** This server's name for a job, a file or anything else of which each server has one. */
  public String numbered(String name) {
    return index == 0 ? name : name + "-" + index;
  }
}
