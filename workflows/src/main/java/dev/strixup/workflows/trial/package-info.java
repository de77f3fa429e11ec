/** The workflow that rolls back a failed change. Do not rename the fields of its records. */
package dev.strixup.workflows.trial;
