/** The contents of a cluster's record and a run's manifest. Their fields must not be renamed. */
package dev.strixup.runtime.state;
