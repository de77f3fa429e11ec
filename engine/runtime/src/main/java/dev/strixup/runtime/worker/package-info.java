/** The worker: carries out the workflow's calls on the nodes, if the owner authorised them. */
package dev.strixup.runtime.worker;
