/** Decides which nodes each model of a cluster runs on. */
package dev.strixup.runtime.placement;
