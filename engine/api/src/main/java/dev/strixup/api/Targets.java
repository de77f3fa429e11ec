package dev.strixup.api;

/** The nodes on which a step runs. The head is the first node of the cluster file. */
public enum Targets {
  ALL,
  HEAD,
  WORKERS;

  public boolean includes(int nodeIndex) {
    return this == ALL || (this == HEAD) == (nodeIndex == 0);
  }
}
