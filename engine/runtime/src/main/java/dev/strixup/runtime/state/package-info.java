/** What a cluster's record and a run's manifest hold. Their fields keep their names. */
package dev.strixup.runtime.state;
