/** Scheduled health checks: what they inspect, where they send alerts, and when they repair. */
package dev.strixup.runtime.watch;
