/**
 * Signs data with the owner's key, passes secrets to the worker, and keeps them out of all output.
 */
package dev.strixup.runtime.trust;
